// The sound for an unanswered fall. It is on for one tab, which then keeps listening even while it is hidden.

import { session } from "../session.js";
import { el, fill } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { feed } from "./feed.js";

const STORAGE_KEY = "bipoco.sound";
const CHIME = { everyS: 2.5, noteS: 0.35, notesHz: [988, 784, 988], volume: 0.4 };

/** Announces "change". */
class Siren extends EventTarget {
  #audio = null;
  #listening = null;
  #ringing = null;
  #isWanted = false;

  get isOn() {
    return this.#audio !== null;
  }

  /** After a reload, browsers keep a page silent until it has been clicked. */
  get isBlocked() {
    return this.#audio?.state === "suspended";
  }

  turnOn({ withSample }) {
    sessionStorage.setItem(STORAGE_KEY, "on");
    this.#audio = new AudioContext();
    this.#audio.onstatechange = () => this.dispatchEvent(new Event("change"));
    this.#listening = new AbortController();
    feed.hold(this.#listening.signal, { whileHidden: true });
    for (const type of ["pointerup", "keydown"])
      addEventListener(type, () => this.#audio.resume(), this.#listening);
    if (withSample && !this.#isWanted) this.#chime({ loop: false });
    this.ring(this.#isWanted);
    this.dispatchEvent(new Event("change"));
  }

  turnOff() {
    sessionStorage.removeItem(STORAGE_KEY);
    this.#listening?.abort();
    this.#audio?.close();
    this.#audio = this.#ringing = null;
    this.dispatchEvent(new Event("change"));
  }

  ring(isWanted) {
    this.#isWanted = isWanted;
    if (isWanted && this.isOn) {
      this.#ringing ??= this.#chime({ loop: true });
    } else {
      this.#ringing?.stop();
      this.#ringing = null;
    }
  }

  /** A looping buffer, because a hidden tab's timers may run only once a minute. */
  #chime({ loop }) {
    const { sampleRate, destination } = this.#audio;
    const buffer = new AudioBuffer({ length: CHIME.everyS * sampleRate, sampleRate });
    buffer.getChannelData(0).forEach((_, index, samples) => {
      const [note, age] = [Math.floor(index / sampleRate / CHIME.noteS), (index / sampleRate) % CHIME.noteS];
      const loudness = CHIME.volume * (1 - age / CHIME.noteS);
      samples[index] = loudness * Math.sin(2 * Math.PI * (CHIME.notesHz[note] ?? 0) * age);
    });
    const source = new AudioBufferSourceNode(this.#audio, { buffer, loop });
    source.connect(destination);
    source.start();
    return source;
  }
}

export const siren = new Siren();

export function soundButton(signal) {
  const onclick = () => (siren.isOn ? siren.turnOff() : siren.turnOn({ withSample: true }));
  const button = el("button.button", { onclick, title: "Sound until a fall is acknowledged" });
  const render = () =>
    fill(button, icon(siren.isOn ? "bell" : "bellOff"), siren.isOn ? "Sound on" : "Sound off");
  siren.addEventListener("change", render, { signal });
  return render();
}

session.addEventListener("ended", () => siren.turnOff());
session.addEventListener(
  "started",
  () => sessionStorage.getItem(STORAGE_KEY) && siren.turnOn({ withSample: false }),
);
