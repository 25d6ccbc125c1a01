"""JSON Schemas of the YAML files, for editors. They allow what the models' validators convert."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from offloadbench.documents.catalogue import Extendable, named_files
from offloadbench.documents.document import Model
from offloadbench.documents.fields import Choice
from offloadbench.kinds.algorithms.own import AlgorithmFile
from offloadbench.kinds.algorithms.vector_files import hex_digits
from offloadbench.spec.described import as_expression, from_prefix
from offloadbench.spec.external_engines import described_or_not
from offloadbench.spec.lab import LabFile
from offloadbench.spec.parameters import parameter_sets
from offloadbench.spec.target import Target, target_names
from offloadbench.spec.traffic import parse_size_or_mix
from offloadbench.spec.variant import Variant
from offloadbench.study.study import Study, engine_names

MODELS: dict[str, type[Model]] = {
    "lab": LabFile,
    "study": Study,
    "target": Target,
    "variant": Variant,
    "algorithm": AlgorithmFile,
}
Schema = dict[str, Any]
_OPEN_CHOICES = ("algorithm", "board", "variant")


def _suggesting(names: list[str]) -> Schema:
    """For names that the user can add to, after the schema was written."""
    return {"anyOf": [{"enum": names}, {"type": "string"}]}


class _AsTyped(GenerateJsonSchema):
    def function_before_schema(self, schema: Any) -> Schema:
        convert, inner = schema["function"]["function"], self.generate_inner(schema["schema"])
        if convert is from_prefix:
            return {"anyOf": [inner, {"type": "string"}]}
        if convert is described_or_not:
            return {"anyOf": [inner, {"type": "null"}]}
        if convert is parse_size_or_mix:
            return {"type": ["number", "string", "object"]}
        if convert in (as_expression, hex_digits):
            return {"type": ["string", "number", "object"]}
        if convert is parameter_sets:
            return {"type": ["string", "object", "array"]}
        if isinstance(convert, Choice):
            names = list(convert.known())
            return _suggesting(names) if convert.what in _OPEN_CHOICES else {"enum": names}
        if inner.get("type") == "array":
            return {"anyOf": [inner["items"], inner]}
        # With a unit, as in 16 KiB.
        return (
            {"type": ["number", "string"]} if inner.get("type") in ("integer", "number") else inner
        )

    def str_schema(self, schema: Any) -> Schema:
        """Digits are read as text too, where text is wanted."""
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_of(model: type[Model]) -> Schema:
    schema = model.model_json_schema(schema_generator=_AsTyped)
    open_names = {"engine": engine_names(), "target": target_names()}
    for part in (schema, *schema.get("$defs", {}).values()):
        keys = part.get("properties", {})
        for key in keys.keys() & open_names.keys():
            one = _suggesting(open_names[key])
            takes_list = model is Study
            keys[key] = {"anyOf": [one, {"type": "array", "items": one}]} if takes_list else one
        if issubclass(model, Extendable):
            # The file that it extends may have them.
            part.pop("required", None)
    if issubclass(model, Extendable):
        schema["properties"]["extends"] = _suggesting(list(named_files(model.shipped)))
    return {"$schema": _AsTyped.schema_dialect, **schema}
