"use strict";

const SIDE_LABELS = ["A", "B"];
const ASPECT_TEXTS = {
  message_transmission: ["Message transmission", "Does the edit get the message across?"],
  cut_order: ["Cut order", "Does the order of the shots serve the story?"],
  shot_continuity: ["Shot continuity", "Does each shot follow naturally from the last?"],
  contextual_depth: ["Contextual depth", "Is there enough context to understand what happens?"],
  narrative_pacing: ["Narrative pacing", "Does each part get the time that it needs?"],
};
const LAST_EVALUATOR_STORAGE_KEY = `medit-study ${pageData.study}`;

/**
 * The state that is saved in localStorage: the `evaluator` name, the responses (`answers`) in
 * presentation order, and the index of the displayed response (`current`).
 */
let session;

const getStorageKey = (evaluatorName) =>
  `medit-study ${pageData.study} ${evaluatorName.toLowerCase()}`;

function shuffleItems(items) {
  return items
    .map((item) => [Math.random(), item])
    .sort((left, right) => left[0] - right[0])
    .map(([, item]) => item);
}

function createSession(evaluatorName) {
  const responses = shuffleItems([...pageData.pairs.keys()]).map((pairIndex) => {
    const [leftToken, rightToken] = shuffleItems(pageData.pairs[pairIndex].clips);
    return {
      pair: pairIndex,
      left: leftToken,
      right: rightToken,
      scores: { [leftToken]: {}, [rightToken]: {} },
    };
  });
  return { evaluator: evaluatorName, current: 0, answers: responses };
}

const hasAllScores = (response) =>
  Object.values(response.scores).every((clipScores) =>
    pageData.aspects.every((aspect) => clipScores[aspect]));
const isResponseComplete = (response) =>
  response.first_choice && response.final_choice && hasAllScores(response);

function saveSession() {
  try {
    localStorage.setItem(getStorageKey(session.evaluator), JSON.stringify(session));
    localStorage.setItem(LAST_EVALUATOR_STORAGE_KEY, session.evaluator);
  } catch {
    getElement("status").textContent =
      "Local storage is unavailable. Export your responses before closing the page.";
  }
}

function readStorageItem(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;  // saveSession() reports that localStorage is unavailable.
  }
}

/** Returns a radio button for each [value, text] in `options`. Selecting one sets `target[key]`. */
function createRadioButtons(groupName, target, key, options) {
  return options.map(([value, text]) => createElement("label", {},
    createElement("input", {
      type: "radio",
      name: groupName,
      checked: target[key] === value,
      onchange: () => (target[key] = value),
    }),
    ` ${text}`));
}

function renderPair() {
  const response = session.answers[session.current];
  const clipTokens = [response.left, response.right];
  const getEditLabel = (sideIndex) => `Edit ${SIDE_LABELS[sideIndex]}`;
  const createChoiceField = (key, title) => createElement("fieldset", { id: key },
    createElement("legend", {}, title),
    createElement("div", { className: "pair-columns" }, ...createRadioButtons(
      key, response, key,
      clipTokens.map((clipToken, sideIndex) => [clipToken, getEditLabel(sideIndex)]))));
  const createScoreField = (aspect) => createElement("fieldset", { className: "aspect" },
    createElement("legend", {}, `${ASPECT_TEXTS[aspect][0]}. `,
      createElement("span", {}, `${ASPECT_TEXTS[aspect][1]} 1 is poor, 5 is excellent.`)),
    createElement("div", { className: "pair-columns" }, ...clipTokens.map((clipToken, sideIndex) =>
      createElement("div", { role: "radiogroup", ariaLabel: getEditLabel(sideIndex) },
        `${getEditLabel(sideIndex)} `,
        ...createRadioButtons(`${aspect}-${SIDE_LABELS[sideIndex]}`, response.scores[clipToken],
          aspect, [1, 2, 3, 4, 5].map((score) => [score, score]))))));
  const onVideoError = () => {
    getElement("status").textContent =
      "Playback failed: the clip is missing, or this browser does not support its format.";
  };

  getElement("message").textContent = pageData.pairs[response.pair].message;
  getElement("videos").replaceChildren(...clipTokens.map((clipToken, sideIndex) =>
    createElement("figure", {},
      createElement("figcaption", {}, getEditLabel(sideIndex)),
      createElement("video", {
        src: `clips/${clipToken}.mp4`,
        controls: true,
        playsInline: true,
        onerror: onVideoError,
      }))));
  getElement("questions").replaceChildren(
    createChoiceField("first_choice", "At first sight, which edit conveys the message better?"),
    ...pageData.aspects.map(createScoreField),
    createChoiceField("final_choice", "All things considered, which edit is better?"));
  getElement("message").focus();
  updateControls();
}

/**
 * Enables the fields in order (first choice, scores, final choice) and saves the session. The first
 * choice is disabled once any score is set.
 */
function updateControls() {
  const { answers: responses, current: currentIndex } = session;
  const response = responses[currentIndex];
  getElement("first_choice").disabled =
    Object.values(response.scores).some((clipScores) => Object.keys(clipScores).length > 0);
  for (const field of document.querySelectorAll(".aspect")) field.disabled = !response.first_choice;
  getElement("final_choice").disabled = !hasAllScores(response);
  getElement("previous").disabled = currentIndex === 0;
  getElement("next").disabled = currentIndex + 1 === responses.length;
  const completeCount = responses.filter(isResponseComplete).length;
  getElement("progress").textContent =
    `${session.evaluator}: pair ${currentIndex + 1} of ${responses.length}, ` +
    `${completeCount} complete. Message:`;
  getElement("status").textContent =
    completeCount === responses.length ? "All pairs are complete. Export your responses." : "";
  saveSession();
}

function startSession(evaluatorName) {
  session =
    JSON.parse(readStorageItem(getStorageKey(evaluatorName))) ?? createSession(evaluatorName);
  getElement("start-form").hidden = true;
  getElement("study").hidden = false;
  renderPair();
}

function advancePairIndex(offset) {
  session.current += offset;
  renderPair();
}

function exportResponses() {
  const exportData = {
    format_version: 1,
    study: pageData.study,
    evaluator: session.evaluator,
    exported: new Date().toISOString(),
    answers: session.answers.filter((response) => response.first_choice),
  };
  const blob = new Blob([JSON.stringify(exportData, null, 1)], { type: "application/json" });
  const fileName = `answers-${session.evaluator.replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
  createElement("a", { href: URL.createObjectURL(blob), download: fileName }).click();
}

getElement("start-form").onsubmit = (event) => {
  event.preventDefault();
  startSession(getElement("evaluator").value.trim());
};
getElement("questions").onchange = updateControls;
getElement("previous").onclick = () => advancePairIndex(-1);
getElement("next").onclick = () => advancePairIndex(1);
getElement("export").onclick = exportResponses;
getElement("change-evaluator").onclick = () => {
  localStorage.removeItem(LAST_EVALUATOR_STORAGE_KEY);
  location.reload();
};
const lastEvaluatorName = readStorageItem(LAST_EVALUATOR_STORAGE_KEY);
if (lastEvaluatorName) startSession(lastEvaluatorName);
