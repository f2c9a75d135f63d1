import io
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
from PIL import Image
from studies import run_here

from shiftbound._support.errors import InputError
from shiftbound._support.references import load
from shiftbound.data import files
from shiftbound.data.domain import Domain
from shiftbound.data.locate import find
from shiftbound.data.readers import pdtb, reviews, rst
from shiftbound.data.shifts import shifted
from shiftbound.data.splits import split_rows
from shiftbound.pipeline.tasks.reading import read_domain, unpack_domain
from shiftbound.settings.datasets import DATASETS

HOME = {"art": "Art", "real_world": "Real World"}


def read(benchmark, domain, data_dir):
    entry = DATASETS[benchmark].domains[domain]
    return unpack_domain(read_domain(entry.reader, find(entry.origin, data_dir), domain, None))


@pytest.fixture
def office_home(tmp_path):
    generator, root = np.random.default_rng(0), tmp_path / "data" / "OfficeHomeDataset_10072016"
    for domain in HOME.values():
        for name in ("Alarm_Clock", "Bed"):
            (root / domain / name).mkdir(parents=True)
            for index in range(5):
                pixels = generator.integers(256, size=(40, 50, 3), dtype=np.uint8)
                Image.fromarray(pixels).convert("L" if index else "RGB").save(
                    root / domain / name / f"{index}.jpg"
                )
    return root


@pytest.mark.parametrize(
    ("benchmark", "domain", "rows", "first_class"),
    [
        ("digits", "mnist", 10000, 1001),
        ("digits", "usps", 7291, 1194),
        ("digits", "svhn", 554, 32),
        ("digits", "mnist_m", 8000, 782),
        ("pacs", "sketch", 1000, 196),
        ("office31", "dslr", 498, 12),
        ("amazon", "books", 2000, 1000),
        ("sentences", "imdb", 1000, 500),
        ("discourse_a", "gdtb", 2601, 103),
        ("discourse_a", "tedm", 194, 20),
        ("discourse_b", "fiction", 768, 163),
    ],
)
def test_real_data_has_its_known_counts(data_dir, benchmark, domain, rows, first_class):
    entry = DATASETS[benchmark].domains[domain]
    found = load(entry.reader)(find(entry.origin, data_dir), domain)
    assert (len(found), np.sum(found.labels == 0)) == (rows, first_class)


@pytest.mark.parametrize("archive", ["zip", "gztar", "tar"])
def test_an_archive_reads_as_its_folder(office_home, tmp_path, archive):
    (office_home / "Art/Bed/Thumbs.db").write_text("stray")
    (office_home / "Art/Bed/._0.jpg").write_text("stray")
    shutil.make_archive(tmp_path / "packed/Office-Home", archive, office_home.parent)
    for domain in HOME:
        unpacked, packed = (
            read("office_home", domain, tmp_path / where) for where in ("data", "packed")
        )
        assert unpacked.classes == packed.classes == ("alarm_clock", "bed")
        assert len(unpacked) == 10
        assert (unpacked.items, unpacked.labels.tolist()) == (packed.items, packed.labels.tolist())


def test_a_broken_image_or_archive_is_named(office_home, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed/office_home", "gztar", office_home)
    with open(archive, "r+b") as stream:  # noqa: PTH123
        stream.truncate(3000)
    with pytest.raises(InputError, match=r"office_home\.tar\.gz"):
        read("office_home", "art", tmp_path / "packed")
    (office_home / "Art/Bed/3.jpg").write_text("not a picture")
    with pytest.raises(InputError, match=r"Art/Bed/3\.jpg is not a readable image"):
        read("office_home", "art", office_home.parent)


def test_office_home_runs_with_local_weights_and_notices_a_missing_class(
    office_home, tmp_path, small_resnet
):
    dataset = {"pairs": [["art", "real_world"]], "weights": str(small_resnet), "models": ["linear"]}
    config = {
        "data_dir": office_home.parent,
        "results_dir": tmp_path / "results",
        "analyses": ["divergences"],
        "training": {"epochs": 2},
        "datasets": {"office_home": dataset},
    }
    assert run_here(config)["features"] == 2
    (office_home / "Art/Bed").rename(office_home / "Art/Couch")
    with pytest.raises(InputError, match=r"different classes: \['bed', 'couch'\]"):
        run_here(config)


def test_odd_member_names_write_and_reveal_nothing(tmp_path):
    (tmp_path / "inside").mkdir()
    (tmp_path / "secret.txt").write_text("secret")
    with tarfile.open(tmp_path / "inside/a.tar", "w") as archive:
        link, escape = tarfile.TarInfo("link.txt"), tarfile.TarInfo("../escaped.txt")
        link.type, link.linkname, escape.size = tarfile.SYMTYPE, str(tmp_path / "secret.txt"), 2
        archive.addfile(link)
        archive.addfile(escape, io.BytesIO(b"hi"))
    with zipfile.ZipFile(tmp_path / "inside/a.zip", "w") as archive:
        archive.writestr("../escaped.txt", "hi")
    before = set(tmp_path.rglob("*"))
    for name in ("a.tar", "a.zip"):
        assert [*files.matching(tmp_path / "inside" / name, r".*\.txt").values()] == [b"hi"]
    assert set(tmp_path.rglob("*")) == before


def test_sentences_survive_quotes_and_windows(tmp_path):
    file = tmp_path / "IMDB_labelled.txt"
    file.write_bytes('\ufeffIt was "fine\x85really.  \t1\r\n\r\nDull.\t0\r\n'.encode())
    found = reviews.read_sentences(tmp_path, "imdb")
    assert (found.items, found.labels.tolist()) == (
        ['It was "fine\x85really.'.encode(), b"Dull."],
        [1, 0],
    )
    file.write_text("Dull.;0\n")
    with pytest.raises(InputError, match=r"'Dull\.;0' must end in"):
        reviews.read_sentences(tmp_path, "imdb")


def test_rels_columns_are_read_by_name(tmp_path):
    rows = [
        "orig_label\tunit2_txt\trel_type\tunit1_txt",
        "Temporal.Synchronous;Expansion\tb <*> c\timplicit\ta",
        "comparison.contrast\te\texplicit\td",
        "hypophora\tg\timplicit\tf",
    ]
    file = tmp_path / "own.rels"
    file.write_text("\n".join(rows))
    found = pdtb.read(tmp_path, "pdtb")
    assert (found.items, found.classes[found.labels[0]]) == ([b"a b c"], "temporal")
    file.write_text(f"{rows[0]}\nexpansion\t__ _\timplicit\t___")
    with pytest.raises(InputError, match="underscores in place of its text"):
        pdtb.read(tmp_path, "pdtb")


def test_only_sibling_leaves_make_an_rst_relation(tmp_path):
    (tmp_path / "lisp_binary").mkdir()
    (tmp_path / "lisp_binary/GUM_news_x.dis").write_text(
        "( Root (span 1 3)\n( Satellite (leaf 1) (rel2par preparation) (text _!Title_!) )\n"
        "( Nucleus (span 2 3) (rel2par span)\n"
        "( Nucleus (leaf 2) (rel2par span) (text _!We left ( early )_!) )\n"
        "( Satellite (leaf 3) (rel2par result) (text _!so we ate ._!) )\n)\n)"
    )
    found = rst.read(tmp_path, "news")
    assert (found.items, found.classes[found.labels[0]]) == (
        [b"We left ( early ) so we ate ."],
        "cause",
    )


def test_duplicates_go_before_the_split():
    found = Domain.named([b"a", b"b", b"a", b"c"], "xyyx", "xy").without_duplicates()
    assert (found.items, found.labels.tolist()) == ([b"a", b"b", b"c"], [0, 1, 0])
    first, second = split_rows(11, 0.5, 3)
    assert sorted([*first, *second]) == list(range(11))
    assert set(first) != set(split_rows(11, 0.5, 4)[0])


def test_shifts_are_what_they_are_called(tmp_path):
    digits = read("packaged_digits", "mnist", tmp_path).shuffled(300)
    noisy, rotated, blended, random = (
        shifted(digits, name, 0) for name in ("noisy", "rotated", "blended", "random")
    )
    assert np.std((noisy.items - digits.items) / 255 / 0.3081) == pytest.approx(0.3081, rel=0.01)
    assert rotated.items.mean() == pytest.approx(digits.items.mean(), rel=0.02)
    assert np.abs(rotated.items - digits.items.astype(int)).mean() > 20
    assert blended.items.shape == (300, 3, 28, 28)
    assert np.array_equal(blended.labels, digits.labels)
    assert np.mean(random.labels == digits.labels) < 0.2
