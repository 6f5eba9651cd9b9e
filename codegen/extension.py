"""The C of the host's extension: one library for each profile and model."""

import hashlib
from functools import cache

from poral.codegen.library import context, jinja, sources
from poral.reference.model import MODELS
from poral.reference.settings import PROFILES, Settings

_DECLARATIONS = """
void {p}_start(void *, const void *);
size_t {p}_run(void *, const void *, const double *, const uint8_t *, size_t, int, int64_t,
    void *, int32_t *);
void {p}_innovations(const void *, const int32_t *, const uint8_t *, const uint16_t *, size_t,
    int32_t *, int32_t *);
"""
VARIANTS = {
    f"poral_{profile}_{model}": Settings(profile, shape())
    for profile in PROFILES
    for model, shape in MODELS.items()
}


def declarations() -> str:
    return "".join(_DECLARATIONS.format(p=prefix) for prefix in VARIANTS)


@cache
def files() -> dict[str, str]:
    """Each NAME_host.c includes its library, so those are the files to compile."""
    rendered: dict[str, str] = {}
    for prefix, settings in VARIANTS.items():
        rendered |= sources(settings, prefix)
        loops = jinja().get_template("host.c.j2").render(context(settings, prefix))
        rendered[f"{prefix}_host.c"] = loops
    return rendered


def digest() -> str:
    """Compiled into the extension, so that a test can tell when it is out of date."""
    return hashlib.sha256("".join(files().values()).encode()).hexdigest()
