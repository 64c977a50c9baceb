def section(path: str) -> str:
    return path.split("/")[1] or "home"
