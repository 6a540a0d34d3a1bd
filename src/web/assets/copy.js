// Copies the command that reopens a session.
import { one } from "./dom.js";

const COPIED_MS = 1500;

async function copy({ target }) {
  if (!target.matches("[data-copy]")) return;
  const command = target.previousElementSibling;
  try {
    await navigator.clipboard.writeText(command.textContent);
    target.textContent = one("#said").textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), COPIED_MS);
  } catch {
    // The browser allows no copying, so the command is left ready for the keys.
    getSelection().selectAllChildren(command);
  }
}

addEventListener("click", copy);
