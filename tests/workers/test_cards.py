import os

from workers.compute.cards import claim_card


def test_workers_take_the_cards_in_turn_and_a_freed_one_first(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"XDG_CACHE_HOME": str(tmp_path)})
    for name in "nvidia0", "nvidia1", "nvidiactl":
        (tmp_path / name).touch()

    def claim():
        return claim_card("speech", tmp_path), os.environ.pop("CUDA_VISIBLE_DEVICES")

    claims = [claim() for _ in range(3)]
    assert [card for _, card in claims] == ["0", "1", "0"]
    claims[1][0].release()
    assert claim()[1] == "1"
    os.environ["CUDA_VISIBLE_DEVICES"] = "7"
    assert claim() == (None, "7")
