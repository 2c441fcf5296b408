"""The end of a run: calibrates the stored model, and says what came of it."""

from allennlp.models.archival import Archive

from allennlp_slu.frames import calibration
from allennlp_slu.frames.counts import FrameCounts
from allennlp_slu.stored_files import StoredFiles
from allennlp_slu.training.calibrating import fit_calibration, scored

_FEW_ROWS = 50


def calibrate_run(archive: Archive, folder: str) -> tuple[dict[str, float], str]:
    """Stores the calibration and gives it to the model. Returns figures, and a line about them."""
    model, config = archive.model.eval(), archive.config.as_dict(quiet=True)
    training, validation = (
        reader.read_corpus(config[key]).utterances[: reader.max_instances]
        for reader, key in (
            (archive.dataset_reader, "train_data_path"),
            (archive.validation_dataset_reader, "validation_data_path"),
        )
    )
    rows = scored(model, archive.validation_dataset_reader, validation)
    share = model.calibration_options.out_of_scope_share
    content = fit_calibration(model, archive.dataset_reader, training, rows, share).to_bytes()
    StoredFiles(folder).write(calibration.STORED_NAME, content)
    model.frame_decoder.calibration = fitted = calibration.Calibration.from_bytes(content)

    counts, abstained = FrameCounts(), 0
    transitions = None if model.slots is None else model.slots.transitions()
    for gold, scores in rows:
        frame = model.frame_decoder.decode(gold, scores, transitions)
        counts.add(gold, frame)
        abstained += bool(gold.intents) and not frame.intents
    figures = {f"calibrated_validation_{name}": value for name, value in counts.scores().items()}
    for name in ("intent_temperature", "slot_temperature", "threshold"):
        figures[name] = getattr(fitted, name)
    summary = f"Calibrated on {len(rows)} validation utterances."
    if model.intents is not None:
        summary += f" At the threshold {fitted.threshold:.3g}, the model abstains on {abstained} of"
        summary += f" the {counts.rows[True]} in scope"
        if counts.rows[False]:
            summary += f" and {counts.right_rows[False]} of the {counts.rows[False]} out of scope"
        summary += "."
    if len(rows) < _FEW_ROWS:
        summary += " That is little data, so try the threshold on real utterances."
    return figures, summary
