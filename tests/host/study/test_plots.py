import known
import numpy as np
import pytest

from poral.study import style


def line(axes, colour):
    (found,) = [line for line in axes.lines if line.get_color() == colour]
    return found.get_xydata()


def test_a_day_is_drawn_with_few_points_loses_no_peak_and_regains_detail_when_zoomed():
    result = known.result([(40_000, 2.0), (40_020, 0.1)], 86_400, invalid=[(7200, 10_800)])
    result.eda_us[30_000] = 90
    top, _, bursts, _ = result.plot().axes
    signal = line(top, style.INK)
    assert len(signal) <= 3000
    assert np.nanmax(signal[:, 1]) == result.eda_us[result.valid].max()
    assert top.get_ylim()[1] < 8  # the flagged spike does not set the scale
    shaded_h = np.concatenate([path.vertices[:, 0] for path in top.collections[0].get_paths()])
    assert [shaded_h.min(), shaded_h.max()] == pytest.approx([2, 3], abs=0.02)
    bursts.set_xlim(39_990 / 3600, 40_050 / 3600)
    assert np.diff(line(top, style.INK)[:, 0]) * 3600 == pytest.approx(0.25)
    assert list(bursts.lines[-1].get_ydata()) == [2.0, 0.1]


def test_labels_are_drawn_as_typed():
    labels = [r"$\nonsense{$", "_hidden", "win $5 or $10"]
    result = known.result([(12, 0.3)], markers=[(10, 0, label) for label in labels])
    for figure in (result.plot(), result.plot_responses()):
        figure.canvas.draw()
        texts = figure.axes[0].get_legend().get_texts()[-3:]
        for text, label in zip(texts, labels, strict=True):
            assert text.get_text().startswith(label) and not text.get_parse_math()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seconds", [0.25, 30])
def test_a_recording_with_nothing_in_it_is_still_drawn(seconds):
    result = known.result(seconds=seconds, invalid=[(0, 30)], markers=[(5,)])
    result.eda_us[:] = np.nan
    figure = result.plot()
    figure.canvas.draw()
    assert "not valid" in [text.get_text() for text in figure.axes[0].get_legend().get_texts()]
    assert "No stimulus" in result.plot_responses().axes[0].texts[0].get_text()


def test_part_of_a_recording_can_be_drawn():
    result = known.result([(12, 3.0), (70, 0.2)])
    bursts = result.plot(60, 90).axes[2]
    assert bursts.get_xlim() == (60, 90) and bursts.get_ylim()[1] < 0.3
    with pytest.raises(ValueError, match="recording of 120 s"):
        result.plot(200)
