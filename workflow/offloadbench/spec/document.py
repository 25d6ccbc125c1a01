"""Reads a YAML file into a model, or says what is wrong with it."""

from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


M = TypeVar("M", bound=Model)


def read_document(file: Path, model: type[M]) -> M:
    return model.model_validate(yaml.safe_load(file.read_bytes()))
