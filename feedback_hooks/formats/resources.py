"""Files that ship inside the package. Most hook runs read none, so importlib.resources is loaded on demand."""


def resource_names(folder: str) -> list[str]:
    from importlib.resources import files

    return sorted(resource.name for resource in files(f"feedback_hooks.{folder}").iterdir())


def read_resource(folder: str, name: str) -> str:
    from importlib.resources import files

    return files(f"feedback_hooks.{folder}").joinpath(name).read_text(encoding="utf-8")
