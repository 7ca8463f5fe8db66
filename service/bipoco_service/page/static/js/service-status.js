// Say so when nothing will happen to a job because a part of the service is missing.

import { fill } from "./ui/dom.js";
import { notice } from "./ui/widgets.js";

const CHECK_EVERY_MS = 4000;

export async function watchService(banner) {
  while (true) {
    const problem = document.hidden ? banner.textContent : await findProblem();
    if (problem !== banner.textContent) fill(banner, problem ? notice(problem) : null);
    await new Promise((resolve) => setTimeout(resolve, CHECK_EVERY_MS));
  }
}

async function findProblem() {
  try {
    const response = await fetch("readyz");
    if (response.ok) return "";
    return "The service isn’t ready to analyse: it is still loading its models, or a worker or Redis is down.";
  } catch {
    return "The connection to the service is lost. Trying again…";
  }
}
