"""Find or download pretrained weights. This runs before planning, so it imports no torch."""

from pathlib import Path

from shiftbound.errors import InputError

_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]


def hub_snapshot(name: str, key: str) -> Path:
    """The local folder of a hub model, named after its revision. A cached one needs no network."""
    from huggingface_hub import snapshot_download

    problem = "it has no safetensors weights"
    for offline in (True, False):
        try:
            folder = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=offline))
        except Exception as error:  # the hub passes on those of its HTTP client too
            problem = str(error).strip().splitlines()[0]
            continue
        if (folder / "config.json").exists() and any(folder.glob("*.safetensors")):
            return folder
        problem = "it has no safetensors weights"
    raise InputError(
        f"{key}: '{name}' is neither a local folder nor a usable model on huggingface.co "
        f"({problem}). Check the name and the network, or give the folder of a saved model."
    )
