"use strict";

const { scores: scoreReport } = pageData;
const SERIES_COLORS = ["#c4550c", "#2b7de9", "#8e44ad", "#1b7f79", "#d0356b", "#8a7a00", "#7a5c3e"];

const formatNumber = (value, digitCount = 3) =>
  (value == null ? "\u2013" : value.toFixed(digitCount));
const formatTime = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
const formatTimeRange = (startSeconds, endSeconds) => [startSeconds, endSeconds]
  .map((seconds) => `${formatTime(seconds)}.${Math.floor(seconds * 10) % 10}`)
  .join(" to ");

function renderScoreTable() {
  const metricNames = Object.keys(scoreReport.human.metrics);
  const hasPreference = scoreReport.models.some((model) => model.preference);
  const columnTitles = [
    "Model", ...metricNames, "mIoU, 95%", ...(hasPreference ? ["Pref."] : []), "Missing", "Failed",
  ];
  const createTableRow = (row) => {
    const cells = metricNames.map((metricName) => formatNumber(row.metrics[metricName]));
    cells.push(row.intervals.mIoU?.map((bound) => formatNumber(bound)).join(" to ") ?? "\u2013");
    if (hasPreference) {
      cells.push(row.preference ? `${formatNumber(100 * row.preference.win_rate, 1)}%` : "\u2013");
    }
    cells.push(row.missing ?? "", row.failed ?? "");
    return createElement("tr", { className: scoreReport.models.includes(row) ? "" : "baseline" },
      createElement("th", { scope: "row" }, row.model),
      ...cells.map((cell) => createElement("td", {}, cell)));
  };
  getElement("scores").append(
    createElement("tr", {},
      ...columnTitles.map((title) => createElement("th", { scope: "col" }, title))),
    ...[scoreReport.random, ...scoreReport.models, scoreReport.human].map(createTableRow));
  getElement("summary").textContent =
    `Cases: ${scoreReport.cases}. Videos: ${scoreReport.videos}. ` +
    `Cross-Annotator F1-Avg: ${formatNumber(scoreReport.cross_annotator_f1)}. ` +
    `Cross-Message F1-Avg: ${formatNumber(scoreReport.cross_message_f1)}. ` +
    `Intervals: ${scoreReport.choices.intervals}.`;
}

const errorBarPlugin = {
  id: "errorBars",
  afterDatasetsDraw({ ctx, scales, data: { datasets } }) {
    for (const { data: points, borderColor } of datasets) {
      ctx.beginPath();
      for (const { x, y, standardError } of points) {
        ctx.moveTo(scales.x.getPixelForValue(x), scales.y.getPixelForValue(y - standardError));
        ctx.lineTo(scales.x.getPixelForValue(x), scales.y.getPixelForValue(y + standardError));
      }
      Object.assign(ctx, { strokeStyle: borderColor, lineWidth: 1 }).stroke();
    }
  },
};

function renderDifficultyChart(labelName, { r: correlation, p: pValue }) {
  const title = `mIoU by ${labelName}` + (correlation == null
    ? ""
    : ` (r = ${formatNumber(correlation, 2)}, p = ${pValue.toPrecision(2)})`);
  const datasets = scoreReport.models.map((model, modelIndex) => ({
    label: model.model,
    borderColor: SERIES_COLORS[modelIndex % SERIES_COLORS.length],
    backgroundColor: SERIES_COLORS[modelIndex % SERIES_COLORS.length],
    borderDash: modelIndex < SERIES_COLORS.length ? [] : [6, 3],
    borderWidth: 2,
    data: model.difficulty[labelName].levels.map((levelStats) => ({
      x: levelStats.level,
      y: levelStats.mIoU,
      standardError: levelStats.standard_error ?? 0,
    })),
  }));
  const maxY = Math.max(
    ...datasets.flatMap((dataset) => dataset.data.map((point) => point.y + point.standardError)));
  const canvas = createElement("canvas", { role: "img", ariaLabel: title });
  getElement("plots").append(createElement("div", {}, canvas));
  getElement("difficulty").hidden = false;
  new Chart(canvas, {
    type: "line",
    data: { datasets },
    plugins: [errorBarPlugin],
    options: {
      animation: false,
      maintainAspectRatio: false,
      plugins: {
        title: { display: true, text: title },
        legend: { position: "bottom", labels: { boxWidth: 12 } },
      },
      scales: {
        x: { type: "linear", min: 1, max: 5, offset: true, ticks: { stepSize: 1 } },
        y: { beginAtZero: true, suggestedMax: maxY },
      },
    },
  });
}

/** Plays an edit by seeking to the start of each cut in the source video. */
const player = {
  videoElement: getElement("video"),
  cuts: [],
  currentCutIndex: 0,

  openEdit(evaluationCase, editName, cuts) {
    this.cuts = cuts;
    getElement("player-title").textContent = `${editName}: ${evaluationCase.message}`;
    getElement("player-error").textContent = evaluationCase.video
      ? ""
      : "The video was unavailable when this report was generated; see --videos.";
    getElement("cuts").replaceChildren(
      ...cuts.map(([startSeconds, endSeconds, rationale], cutIndex) =>
        createElement("li", {}, createElement("button", { onclick: () => this.playCut(cutIndex) },
          `${formatTimeRange(startSeconds, endSeconds)} ${rationale}`))));
    getElement("player").showModal();
    this.videoElement.hidden = !evaluationCase.video;
    if (!evaluationCase.video) return;
    this.videoElement.src = evaluationCase.video;
    this.playCut(0);
  },

  playCut(cutIndex) {
    this.currentCutIndex = cutIndex;
    [...getElement("cuts").children].forEach((entry, entryIndex) =>
      (entry.ariaCurrent = entryIndex === cutIndex ? "true" : null));
    getElement("cuts").children[cutIndex].scrollIntoView({ block: "nearest" });
    this.videoElement.currentTime = this.cuts[cutIndex][0];
    // A rejection is ignored: the controls can start playback, and an invalid file fires "error".
    this.videoElement.play().catch(() => {});
  },

  /** At the end of the current cut, plays the next cut, or pauses if there is none. */
  pollPosition() {
    const { videoElement, cuts, currentCutIndex } = this;
    const hasCutEnded = videoElement.ended || (!videoElement.paused && !videoElement.seeking &&
      videoElement.currentTime >= cuts[currentCutIndex][1]);
    if (hasCutEnded && currentCutIndex + 1 < cuts.length) this.playCut(currentCutIndex + 1);
    else if (hasCutEnded) videoElement.pause();
  },
};

/** Returns the timeline row of `edit`. `result` is undefined if `edit` is a reference. */
function createEditRow(evaluationCase, editName, edit, result) {
  const toPercent = (seconds) => (100 * seconds) / evaluationCase.length;
  const cutBars = edit.cuts.map(([startSeconds, endSeconds, rationale], cutIndex) =>
    createElement("span", {
      className: "cut",
      title: `Cut ${cutIndex + 1}: ${formatTimeRange(startSeconds, endSeconds)} ${rationale}`,
      style: `left: ${toPercent(startSeconds)}%; width: ${toPercent(endSeconds - startSeconds)}%`,
    }, createElement("span", {}, cutIndex + 1)));
  const scoreText =
    !result ? "" : result.status === "scored" ? formatNumber(result.metrics.mIoU) : result.status;
  const properties = {
    className: result ? "edit model" : "edit",
    disabled: edit.cuts.length === 0,
    ariaLabel: `Play the edit of ${editName} ${scoreText}`,
    onclick: () => player.openEdit(evaluationCase, editName, edit.cuts),
  };
  return createElement("button", properties,
    createElement("span", { title: editName }, editName),
    createElement("span", { className: "track" }, ...cutBars),
    createElement("span", {}, scoreText));
}

function createCaseElement({ evaluationCase, results, modelIndices }) {
  const difficultyTexts = ["ambiguity", "contextfulness"]
    .filter((labelName) => results[0]?.[labelName] != null)
    .map((labelName) => `${labelName} ${results[0][labelName]}`);
  const axisTicks = [0, 0.5, 1].map((ratio) =>
    createElement("span", {}, formatTime(ratio * evaluationCase.length)));
  return createElement("article", {},
    createElement("h3", {}, evaluationCase.message),
    createElement("p", { className: "note" },
      [evaluationCase.video_id, ...difficultyTexts].join(" \u00b7 ")),
    ...evaluationCase.editors.map((reference) =>
      createEditRow(evaluationCase, `Editor ${reference.name}`, reference)),
    ...modelIndices.map((modelIndex, resultIndex) => {
      const prediction = evaluationCase.models[modelIndex];
      return createEditRow(evaluationCase, prediction.name, prediction, results[resultIndex]);
    }),
    createElement("div", { className: "axis note" },
      createElement("div", {}, ...axisTicks), "mIoU"));
}

function renderCases() {
  const selectedModelIndex = getElement("model").value;
  const modelIndices =
    selectedModelIndex ? [Number(selectedModelIndex)] : [...scoreReport.models.keys()];
  const filterText = getElement("filter").value.toLowerCase();
  const sortOrder = getElement("sort").value;
  const sumIou = ({ results }) => results.reduce((sum, result) => sum + result.metrics.mIoU, 0);
  const getSortKey = {
    iou_ascending: sumIou,
    iou_descending: (view) => -sumIou(view),
    video: () => 0,
  }[sortOrder] ?? ((view) => -(view.results[0]?.[sortOrder] ?? 0));
  const caseViews = pageData.cases
    .map((evaluationCase, caseIndex) => ({
      evaluationCase,
      modelIndices,
      results: modelIndices.map((modelIndex) => scoreReport.models[modelIndex].per_case[caseIndex]),
    }))
    .filter(({ evaluationCase }) =>
      `${evaluationCase.video_id} ${evaluationCase.message}`.toLowerCase().includes(filterText))
    .sort((left, right) => getSortKey(left) - getSortKey(right));
  getElement("case-count").textContent = `${caseViews.length} of ${pageData.cases.length}`;
  getElement("cases").replaceChildren(...caseViews.map(createCaseElement));
}

renderScoreTable();
Chart.defaults.color = getComputedStyle(document.body).color;
Chart.defaults.borderColor = "#8883";
for (const [labelName, pooledStats] of Object.entries(scoreReport.difficulty)) {
  renderDifficultyChart(labelName, pooledStats);
}
getElement("difficulty-note").textContent =
  "Error bars are standard errors; r is computed from each case's mean mIoU over the models." +
  (scoreReport.model_labelled_cases
    ? ` Model-labelled cases: ${scoreReport.model_labelled_cases}.`
    : "");
getElement("model").append(...scoreReport.models.map((model, modelIndex) =>
  createElement("option", { value: modelIndex }, model.model)));
getElement("filter").oninput = renderCases;
getElement("sort").onchange = renderCases;
getElement("model").onchange = renderCases;
renderCases();

player.videoElement.onerror = () => {
  getElement("player-error").textContent =
    "The video file is missing, or this browser does not support its format.";
};
getElement("player").onclose = () => player.videoElement.pause();
setInterval(() => getElement("player").open && player.pollPosition(), 15);
