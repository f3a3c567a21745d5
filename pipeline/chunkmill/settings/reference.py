"""What is written from the settings models: settings files, and the reference in the docs."""

import json
import textwrap
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from chunkmill.settings.aliases import KEYS, STRATEGY_FLAGS, STRATEGY_IDS
from chunkmill.settings.base import Group
from chunkmill.settings.model import Settings
from chunkmill.settings.presets import PRESETS

_OPENING = """\
# Settings for Chunkmill. Use them with: chunkmill run SOURCE DEST --config THIS_FILE
# A line such as `#max_tokens = 512` shows a default. Remove its `#` to change it.
"""
_RULE_EXAMPLE = '#[[rules]]\n#path = "faq/**"\n#strategy = "qa"\n'
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤"}
_TYPE_NAMES = {"array": "list", "object": "table"}


def settings_file(settings: Settings, always: Collection[str] = ()) -> str:
    """TOML that gives these settings. Only the keys in `always` are written when they need not be."""
    chosen = _chosen(settings, always)
    rules = chosen.pop("rules", [])
    return _assignments(chosen) + "".join(f"\n{_rule_table(rule)}" for rule in rules)


def commented_file(settings: Settings) -> str:
    """The same, with every other setting explained and commented out."""
    chosen, values, schemas = _chosen(settings), settings.stored(), _schemas()
    rules = chosen.pop("rules", None)
    parts = [_OPENING]
    for group in _groups():
        parts.append(f"\n# {f' {group.__doc__} ':-^98}\n")
        for key, field in group.model_fields.items():
            choices = " or ".join(schemas[key].get("enum", ()))
            remark = f"{field.description}{f' Choose {choices}.' if choices else ''}"
            parts.append(textwrap.fill(remark, 100, initial_indent="# ", subsequent_indent="# "))
            if key == "rules":
                parts.append("\n".join(map(_rule_table, rules)) if rules else _RULE_EXAMPLE)
            else:
                parts.append(f"{'#' * (key not in chosen)}{key} = {_toml(values[key])}".rstrip() + "\n")
    return "\n".join(parts)


def reference() -> str:
    """Markdown tables of every setting, preset and alias."""
    return "\n".join(_reference_lines()) + "\n"


def _reference_lines() -> Iterator[str]:
    defaults, schemas = Settings().stored(), _schemas()
    for group in _groups():
        yield from (f"### {group.__doc__}", "", "| Setting | Default | Values | Meaning |", "|---|---|---|---|")
        for key, field in group.model_fields.items():
            default = "unset" if defaults[key] is None else f"`{_toml(defaults[key])}`"
            yield f"| `{key}` | {default} | {_allowed(schemas[key])} | {field.description} |"
        yield ""
    yield from ("### What each preset sets", "", "| Preset | Values |", "|---|---|")
    for name, values in PRESETS.items():
        yield f"| `{name}` | {', '.join(f'`{key} = {_toml(value)}`' for key, value in values.items())} |"
    yield from ("", "### Every alias", "", "| Alias | Means |", "|---|---|")
    yield from (f"| `{alias}` | `{key}` |" for alias, key in KEYS.items())
    yield from (f'| `{flag} = true` | `strategy = "{name}"` |' for flag, name in STRATEGY_FLAGS.items())
    yield from (f'| `parser_id = "{alias}"` | `strategy = "{name}"` |' for alias, name in STRATEGY_IDS.items())


def _groups() -> list[type[Group]]:
    """In reading order. Rules come last, as TOML's tables must."""
    return [group for group in reversed(Settings.__bases__) if issubclass(group, Group)]


def _schemas() -> dict[str, dict[str, Any]]:
    """Each setting's JSON Schema, without the alternative of being unset."""
    properties = Settings.model_json_schema()["properties"]
    return {key: schema.get("anyOf", [schema])[0] for key, schema in properties.items()}


def _allowed(schema: Mapping[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    bounds = ", ".join(f"{sign} {schema[bound]:g}" for bound, sign in _BOUNDS.items() if bound in schema)
    return f"{_TYPE_NAMES.get(schema['type'], schema['type'])} {bounds}".strip()


def _chosen(settings: Settings, always: Collection[str] = ()) -> dict[str, Any]:
    values = settings.stored()
    preset = PRESETS.get(str(settings.preset).lower(), {})
    if any(values[key] is None for key in preset):  # TOML cannot unset a value, so the preset is spelled out.
        preset, values["preset"] = {}, None
    implied = Settings().stored() | preset
    return {
        key: value for key, value in values.items() if value is not None and (key in always or value != implied[key])
    }


def _rule_table(rule: Mapping[str, Any]) -> str:
    return f"[[rules]]\n{_assignments(rule)}"


def _assignments(values: Mapping[str, Any]) -> str:
    return "".join(f"{key} = {_toml(value)}\n" for key, value in values.items() if value is not None)


def _toml(value: Any) -> str:
    """A value on one line. TOML has no null, so that is left blank."""
    if isinstance(value, dict):
        pairs = (f"{_toml(key)} = {_toml(item)}" for key, item in value.items() if item is not None)
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
