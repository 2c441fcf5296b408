"""What holds for all seven hosts."""

import json

import pytest
from allennlp.common.checks import ConfigurationError

import allennlp_slu
from tests import tiny
from tests.building import check_padding_changes_nothing, untrained
from tests.research.hosts.narrow import HOSTS, ROWS, narrow
from tests.running import check_stored_scores, slu_command, train

each_host = pytest.mark.parametrize("host", HOSTS)


@each_host
@pytest.mark.parametrize(
    "changes",
    ["{decoder:: {type: 'lclr', basis_dim: 24}}", "{transformer:: true, multi:: !super.multi}"],
    ids=["embeddings_lclr", "transformer_linear"],
)
def test_padding_changes_nothing_and_every_weight_learns(host, changes, bert, tmp_path):
    model, forward = untrained(narrow(host, bert, changes), ROWS, tmp_path)
    check_padding_changes_nothing(forward, ROWS)
    model.train()
    if hasattr(model.interaction, "intent_nodes"):  # Only an elected intent's node is read.
        model.interaction.elected = lambda logits, mask: mask.new_ones(logits[:, 0].shape)
    forward([*ROWS, {"text": "hm"}])["loss"].backward()
    learning = {name: each.grad for name, each in model.named_parameters() if each.requires_grad}
    assert [name for name, grad in learning.items() if grad is None or not grad.any()] == []
    assert all(grad.isfinite().all() for grad in learning.values())


@each_host
@pytest.mark.parametrize("decoder", ["'linear'", "{type: 'lclr', basis_dim: 24}"])
def test_it_learns_a_few_rows_by_heart_and_its_archive_answers(host, decoder, bert, tmp_path):
    # Those that vote also feed the intents' growing logits to the slots, which then learn slowly.
    steps = 250 if host in ("gl_gin", "co_guiding") else 80
    rows = json.dumps(str(tiny.write_jsonl(tmp_path / "rows.jsonl", ROWS)))
    by_heart = f"""{{
      decoder:: {decoder}, our_schedule:: true, learning_rate:: 1e-2, decoder_learning_rate:: 3e-2,
      slot_loss_weight:: 2, intent_loss_weight:: 1, train_data_path: {rows},
      validation_data_path: {rows}, test_data_path: null,
      data_loader: {{batch_size: 3, batches_per_epoch: {steps}}},
    }}"""
    train(narrow(host, bert, by_heart), run := tmp_path / "run")
    check_stored_scores(run)
    frames = allennlp_slu.load(run / "model.tar.gz").parse_many(ROWS)
    assert [(each.intent, list(each.tags)) for each in frames] == [
        (row["intent"], row["tags"]) for row in ROWS
    ]


@each_host
def test_it_trains_over_a_transformer_in_bfloat16_and_export_refuses_it_by_name(
    host, bert, tmp_path
):
    train(narrow(host, bert, "{transformer:: true, bfloat16:: true}"), run := tmp_path / "run")
    if host != "joint_bert":  # test_export.py exports that one.
        result = slu_command("export", run, "-o", tmp_path / "out")
        assert (result.code, f"`{host}` cannot be exported" in result.err) == (1, True)


@pytest.mark.parametrize(
    ("host", "changes", "message"),
    [
        ("gl_gin", "{voting:: false}", "`voting: true`"),
        ("han", "{voting:: true}", "`voting: false`"),
        ("co_interactive", "{slots:: false}", "needs `slots`"),
        ("gl_gin", "{interaction+: {intent_width: 7}}", "must be even"),
        ("han", "{interaction+: {num_heads: 5}}", "must divide"),
        ("lr_transformer", "{interaction+: {width: 8}}", "`width: 8`"),
        ("gisco", "{model+: {auxiliary_losses: ['stage_margins']}}", "two stages"),
    ],
)
def test_config_mistakes_are_named(host, changes, message, bert, tmp_path):
    with pytest.raises(ConfigurationError, match=message):
        untrained(narrow(host, bert, changes), ROWS, tmp_path)[1](ROWS)
