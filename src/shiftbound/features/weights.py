"""Find or download pretrained weights. This runs before planning, so it imports no torch."""

from pathlib import Path

from shiftbound._support.errors import InputError

_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]


def weights_folder(name: str, key: str, revision: str | None = None) -> Path:
    """A local folder of weights, or failing that the hub model of this name."""
    folder = Path(name).expanduser()
    if not folder.exists():
        return hub_snapshot(name, key, revision)
    if not _is_complete(folder):
        raise InputError(
            f"{key}: {folder} lacks config.json or safetensors weights. "
            "Give a folder written by transformers' save_pretrained."
        )
    return folder


def _is_complete(folder: Path) -> bool:
    return (folder / "config.json").exists() and any(folder.glob("*.safetensors"))


def hub_snapshot(name: str, key: str, revision: str | None = None) -> Path:
    """The local folder of a hub model, named after its revision. A cached one needs no network."""
    from huggingface_hub import snapshot_download

    problem = "it has no safetensors weights"
    for offline in (True, False):
        try:
            folder = Path(
                snapshot_download(
                    name, revision=revision, allow_patterns=_FILES, local_files_only=offline
                )
            )
        except Exception as error:  # the hub passes on those of its HTTP client too
            problem = str(error).strip().splitlines()[0]
            continue
        if _is_complete(folder):
            return folder
        problem = "it has no safetensors weights"
    wanted = f"{name}@{revision}" if revision else name
    raise InputError(
        f"{key}: '{wanted}' is neither a local folder nor a usable model on huggingface.co "
        f"({problem}). Check the name and the network, or give the folder of a saved model."
    )
