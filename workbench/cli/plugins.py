"""`workbench plugins`: list the presets and the plugins."""

import inspect

from workbench.cli import common
from workbench.cli.common import app, complain, print_json, print_table


@app.command()
def plugins(as_json: common.Json = False) -> None:
    """List the presets, and the plugins with their parameters."""
    from dataclasses import asdict

    from workbench.core.parameters import Parameters
    from workbench.core.spec import Normalise
    from workbench.engine.pipelines.registry import registry
    from workbench.io.presets import preset_names, read_spec

    presets = {name: read_spec(name).description for name in preset_names()}
    stages: dict[tuple[str, str], type[Parameters]] = {
        ("normalise", ""): Normalise,
        **registry().plugins,
    }
    listed = [
        {
            "stage": stage,
            "name": name,
            "doc": (inspect.getdoc(kind) or "").partition("\n")[0],
            "parameters": [asdict(info) for info in kind.declared()],
        }
        for (stage, name), kind in stages.items()
    ]
    for source, reason in registry().failures.items():
        complain(f"{source} failed to load: {reason}")
    if as_json:
        print_json({"presets": presets, "plugins": listed, "failures": registry().failures})
        return
    print("Presets")
    print_table(([f"  {name}", text] for name, text in presets.items()), left=(0, 1))
    for entry, ((stage, name), kind) in zip(listed, stages.items()):
        heading = f"{stage} {name}" if name else stage
        print(f"\n{heading}: {entry['doc']}")
        for info in kind.declared():
            default = str(info.default).lower()
            choices = f" ({' | '.join(map(str, info.choices))})" if info.choices else ""
            print(f"  {stage}.{info.name}={default}{choices}")
            print(f"      {info.doc}")
