// The question that is being typed, or is under way. It outlasts a reload and a failure.
import { byId } from "./dom.js";

const KEY = "autohop.draft";
const MOST = 2000;
const box = byId("question");
let underWay = "";

export function sent(question) {
  underWay = question;
  if (box.value.trim() === question) box.value = "";
  changed();
}

export function ended(hasFailed) {
  if (hasFailed) box.value ||= underWay;
  underWay = "";
  changed();
}

function changed() {
  const length = [...box.value.trim()].length;
  const fault = length > MOST ? `The question has ${length} characters, and the limit is ${MOST}.` : "";
  box.setCustomValidity(fault);
  byId("too-long").textContent = fault;
  sessionStorage.setItem(KEY, box.value || underWay);
}

box.value = sessionStorage.getItem(KEY) ?? "";
box.oninput = changed;
changed();
