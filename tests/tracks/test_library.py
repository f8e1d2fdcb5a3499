import hashlib

import pytest

from tracks.errors import InputError
from tracks.formats import npy_bytes
from tracks.library import added_files, fetch_track, import_track, load_track
from tracks.public import catalog


def test_names_ignore_case_and_a_near_miss_gets_a_hint():
    assert load_track("LAKESIDE").name == "Lakeside"
    assert load_track("generated-5").name == "generated-5"
    with pytest.raises(InputError, match="Did you mean Lakeside"):
        load_track("lakesde")
    with pytest.raises(InputError, match="hairpin tracks fetch Albert"):
        load_track("albert")


def test_import_never_replaces_another_track(tmp_path):
    file = tmp_path / "Mine.NPY"
    file.write_bytes(npy_bytes(load_track("Bean")))
    import_track(file)
    import_track(file)
    file.write_bytes(npy_bytes(load_track("Oval")))
    for name in ("mine", "Oval"):
        with pytest.raises(InputError, match="already called"):
            import_track(file, name)
    with pytest.raises(InputError, match="cannot be a file's name"):
        import_track(file, "../elsewhere")
    assert load_track("mine").length == load_track("Bean").length


def test_fetch_keeps_a_track_whose_sum_matches(track_server):
    assert fetch_track("albert").name == "Albert"
    assert load_track("Albert").length == load_track("Bean").length


def test_fetch_keeps_nothing_else(track_server):
    (track_server / "Albert.npy").write_bytes(npy_bytes(load_track("Oval")))
    with pytest.raises(InputError, match="checksum"):
        fetch_track("Albert")
    with pytest.raises(InputError, match="Could not download"):
        fetch_track("Monaco")
    with pytest.raises(InputError, match="Did you mean Monaco"):
        fetch_track("Monako")
    assert not added_files()


def test_the_catalog_has_the_sums_of_the_real_files(real_data):
    files = list((real_data / "tracks").glob("*.npy"))
    sums = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    assert files and sums == [catalog()[file.stem.casefold()].sha256 for file in files]
