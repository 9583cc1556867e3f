import { addWords } from "./wording.js";

addWords({
  joinHeading: ["Join a lecture", "An einer Vorlesung teilnehmen"],
  joinHint: ["Type the code from the lecturer’s screen.", "Geben Sie den Code ein, der im Hörsaal angezeigt wird."],
  join: ["Join", "Teilnehmen"],
  badCode: ["A code has 12 letters and digits. Check yours.", "Ein Code hat 12 Buchstaben und Ziffern. Bitte prüfen."],
  unknownHeading: ["No lecture has this code", "Zu diesem Code gibt es keine Vorlesung"],
  unknownHint: ["Check it against the lecturer’s screen.", "Vergleichen Sie ihn mit der Anzeige im Hörsaal."],
  typeCode: ["Type a code", "Code eingeben"],

  untitled: ["Lecture", "Vorlesung"],
  subtitles: ["Subtitles", "Untertitel"],
  language: ["Language", "Sprache"],
  smaller: ["Smaller text", "Kleinere Schrift"],
  larger: ["Larger text", "Größere Schrift"],
  dark: ["Dark colours", "Dunkle Farben"],
  dismiss: ["Dismiss", "Schließen"],
  toLive: ["Back to live", "Zurück zu live"],
  toEnd: ["To the end", "Zum Ende"],
  noTextYet: ["Words appear here as they are spoken.", "Der Text erscheint hier, sobald gesprochen wird."],
  untranslated: ["Not translated", "Nicht übersetzt"],
  unserved: ["{0} is not available in this lecture. Showing {1}.", "{0} ist nicht verfügbar. Angezeigt wird {1}."],
  translation: ["Machine translation. It can be wrong.", "Maschinelle Übersetzung. Fehler sind möglich."],
  transcription: ["Machine transcription. It can be wrong.", "Maschinelle Mitschrift. Fehler sind möglich."],

  connecting: ["Connecting", "Verbinden"],
  live: ["Live", "Live"],
  waiting: ["Waiting", "Warten"],
  away: ["Paused", "Pause"],
  lost: ["Offline", "Offline"],
  ended: ["Ended", "Beendet"],
  waitingSign: [
    "Waiting for the translator. The text will catch up.",
    "Warten auf den Übersetzungsdienst. Der Text wird nachgeholt.",
  ],
  awaySign: [
    "The lecturer is away. The text goes on when they are back.",
    "Die vortragende Person ist nicht verbunden. Danach geht es hier weiter.",
  ],
  lostSign: ["Connection lost. Trying again…", "Keine Verbindung. Neuer Versuch läuft …"],
  endedSign: ["The lecture has ended.", "Die Vorlesung ist zu Ende."],
});
