"""Saving over a file changes nobody's access to it."""

import errno
import os
import stat
import struct

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX owners")


@pytest.fixture
def theirs(tmp_path):
    """A file of another user and group."""
    path = tmp_path / "m"
    path.write_bytes(b"earlier")
    try:
        os.chown(path, 1234, 5678)
    except OSError:
        pytest.skip("needs root")
    path.chmod(0o640)
    return path


def test_the_owner_and_group_are_kept(bot, theirs):
    os.utime(theirs, (0, 0))
    bot.save(theirs)
    status = theirs.stat()
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (1234, 5678, 0o640)
    assert status.st_mtime > 0


def test_who_cannot_keep_them_replaces_only_a_file_that_all_can_read(bot, theirs, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "chown", refuse)
    with pytest.raises(PermissionError, match="who can read it"):
        bot.save(theirs)
    assert [path.read_bytes() for path in theirs.parent.iterdir()] == [b"earlier"]
    theirs.chmod(0o644)
    bot.save(theirs)
    assert theirs.read_bytes().startswith(b"PK")


def test_an_access_control_list_is_kept(bot, tmp_path):
    # Linux's form of user::rw-, user:1234:r--, group::---, mask::r--, other::---
    entries = [(1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    (path := tmp_path / "m").touch()
    try:
        os.setxattr(path, "system.posix_acl_access", acl)
    except OSError, AttributeError:
        pytest.skip("needs POSIX access control lists")
    bot.save(path)
    assert os.getxattr(path, "system.posix_acl_access") == acl
