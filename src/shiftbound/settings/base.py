"""What all config models share."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

Modality = Literal["pixels", "images", "text", "ngrams", "table"]
Scaling = Literal["pixels", "length", "log", "none"]
Share = Annotated[float, Field(ge=0, le=1)]
Confidence = Annotated[float, Field(gt=0, lt=1)]
Name = Annotated[str, Field(pattern=r"^\w[^/\\{}\x00-\x1f]{0,79}$")]


class Settings(BaseModel):
    """Frozen settings that refuse unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    def overlaid(self, override: Settings) -> Self:
        """These settings, with each value that `override` was explicitly given."""
        changes: dict[str, Any] = {}
        for name in override.model_fields_set & type(self).model_fields.keys():
            old, new = getattr(self, name), getattr(override, name)
            nested = isinstance(old, Settings) and isinstance(new, Settings)
            changes[name] = old.overlaid(new) if nested else new
        return self.model_copy(update=changes)
