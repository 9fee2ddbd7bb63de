"""The base of every part of a recipe, site or lock."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def require_one_of(self, *keys: str) -> None:
        given = [key for key in keys if getattr(self, key)]
        if len(given) != 1:
            raise ValueError(
                f"give exactly one of {', '.join(keys)}"
                + (f", not {' and '.join(given)}; `null` removes an inherited key" if given else "")
            )
