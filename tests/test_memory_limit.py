from imbcore import memory


def test_the_limit_of_the_processs_own_group_and_its_parents_is_read(tmp_path, monkeypatch):
    (group := tmp_path / "class" / "app").mkdir(parents=True)
    (tmp_path / "memory.max").write_text("max\n")
    (group.parent / "memory.max").write_text(f"{700 * memory.MB}\n")
    (group / "memory.max").write_text(f"{900 * memory.MB}\n")
    (own := tmp_path / "cgroup").write_text("0::/class/app\n")
    files = memory.limit_files(tmp_path, own)
    monkeypatch.setattr(memory, "limit_files", lambda: files)
    monkeypatch.delenv("IMBCORE_MEMORY_MB", raising=False)
    assert memory.memory_limit() == 700 * memory.MB
