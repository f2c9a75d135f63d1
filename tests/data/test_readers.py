import io
import json
import shutil
import tarfile
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.parse import urlparse

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image
from studies import run_here

from shiftbound._support.errors import InputError
from shiftbound._support.references import load
from shiftbound.data import files
from shiftbound.data.domain import Domain
from shiftbound.data.locate import find, obtain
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


def hub_file(path, names, **columns):
    """As the hub's `datasets` library writes it: a label is an index into names in the metadata."""
    described = {"info": {"features": {"label": {"_type": "ClassLabel", "names": names}}}}
    table = pa.table(columns).replace_schema_metadata({"huggingface": json.dumps(described)})
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, path)


@pytest.mark.parametrize(
    "parts", [["office_home.parquet"], [f"office-home/data/train-{n}.parquet" for n in (0, 1)]]
)
def test_the_hubs_parquet_reads_as_the_folder(office_home, tmp_path, parts):
    files, names = sorted(office_home.glob("*/*/*.jpg"), reverse=True), ["Bed", "Alarm_Clock"]
    for index, part in enumerate(parts):
        chosen = files[index :: len(parts)]
        hub_file(
            tmp_path / "hub" / part,
            names,
            image=[{"bytes": file.read_bytes(), "path": file.name} for file in chosen],
            domain=[file.parents[1].name for file in chosen],
            label=[names.index(file.parent.name) for file in chosen],
        )
    for domain in HOME:
        folder, hub = (read("office_home", domain, tmp_path / where) for where in ("data", "hub"))
        assert (hub.items, hub.classes) == (folder.items, folder.classes)
        assert hub.labels.tolist() == folder.labels.tolist()


@pytest.mark.parametrize(("benchmark", "domain"), [("pacs", "sketch"), ("digits", "mnist_m")])
def test_a_download_from_a_stand_in_for_the_hub_is_read_and_found_again(
    office_home, tmp_path, monkeypatch, benchmark, domain
):
    images = [{"bytes": file.read_bytes(), "path": None} for file in office_home.glob("Art/*/*")]
    columns = {"image": images, "label": [*range(10)], "domain": ["sketch"] * 10}
    origin = DATASETS[benchmark].domains[domain].origin
    (download,) = origin.downloads
    place = urlparse(download.url).path
    hub_file(tmp_path / f"served{place}", [*"0123456789"], **columns)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        local = replace(
            download, url=f"http://127.0.0.1:{server.server_port}{place}", checksum=None
        )
        obtain(replace(origin, downloads=(local,)), tmp_path / "fetched", "key")
        server.shutdown()
    assert sorted(read(benchmark, domain, tmp_path / "fetched").labels) == [*range(10)]


def test_pacs_as_kfold_with_the_broken_file_that_it_ships(office_home, tmp_path):
    sketches = shutil.copytree(office_home / "Art", tmp_path / "unpacked/kfold/sketch")
    (sketches / "Bed/n02103406_4068-1.png").write_text("broken")
    assert len(read("pacs", "sketch", tmp_path / "unpacked")) == 10


def test_biodrbs_senses_fold_into_the_four_of_pdtb(tmp_path):
    senses = {
        "Concession.Expectation": "comparison",
        "Contrast": "comparison",
        "Cause.Reason": "contingency",
        "Purpose.Goal": "contingency",
        "Temporal.Precedence": "temporal",
        "Background": "expansion",
        "Similarity": "expansion",
    }
    rows = [f"{sense}\tb\timplicit\ta" for sense in senses]
    (tmp_path / "bio.rels").write_text(
        "\n".join(["orig_label\tunit2_txt\trel_type\tunit1_txt", *rows])
    )
    found = pdtb.read(tmp_path, "biodrb")
    assert [found.classes[label] for label in found.labels] == [*senses.values()]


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
