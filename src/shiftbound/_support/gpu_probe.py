"""Run as a script: print, as JSON, which GPUs torch can really compute on."""

import json
import warnings


def probe() -> dict[str, object]:
    """The capability of each working GPU by its index, and why there is none."""
    import torch

    working, problem = {}, f"torch {torch.__version__} finds no GPU"
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0):
            try:
                (torch.ones(2, device=f"cuda:{index}") + 1).sum().item()
                major, minor = torch.cuda.get_device_capability(index)
                working[index] = major + minor / 10
            except RuntimeError as error:
                problem = str(error)
    if caught:  # a driver that is too old is only warned of
        problem = str(caught[0].message)
    return {"working": working, "problem": "" if working else problem.strip().splitlines()[0]}


if __name__ == "__main__":
    print(json.dumps(probe()))
