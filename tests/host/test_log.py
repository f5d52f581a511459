from handover.host import log


def test_two_rotated_files_are_kept(tmp_path):
    for letter in "abcd":
        log.append(str(tmp_path), letter * 600_000)
    assert {path.name: path.read_text()[0] for path in tmp_path.iterdir()} == {
        "handover.log": "d",
        "handover.log.1": "c",
        "handover.log.2": "b",
    }


def test_doctor_finds_a_hooks_error_in_a_rotated_file(repo):
    repo.on("--no-model")
    log.trace(str(repo.state), "error", "claude Stop: it broke")
    (repo.state / log.NAME).rename(repo.state / log.ROTATED[0])
    assert "A hook failed: claude Stop: it broke" in repo.out("doctor", exit=1)
