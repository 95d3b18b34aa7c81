import { language } from "../base/choices.js";
import { en } from "./en.js";
import { zh } from "./zh.js";

const chosen = () => ((language.get() || navigator.language).toLowerCase().startsWith("zh") ? zh : en);

/** Everything that the page says, in the chosen language or else the browser's. */
export let words = chosen();

/** @param {string} locale */
export function setLanguage(locale) {
  language.set(locale);
  words = chosen();
}
