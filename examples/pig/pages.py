"""The UDF of busiest_pages.pig. Its annotation is its schema."""


def page_of(url: str) -> str:
    return url.partition("?")[0].rstrip("/").lower() or "/"
