import pytest

import zlavi


@pytest.fixture
def saved(tmp_path):
    """Write a file, with its line ends exactly as given."""

    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def items():
    def read(data, labels=("cat", "dog"), columns=None, **options):
        return list(zlavi.read(data, labels, columns, **options).items)

    return read


@pytest.fixture
def texts(items):
    return lambda *arguments, **options: [item.row.text for item in items(*arguments, **options)]
