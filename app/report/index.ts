import type { Summary } from '../../schemas/summary/index.ts';
import { phrase, type Section } from './blocks.ts';
import { moment, plural } from './format.ts';
import { type Html, html } from './html.ts';
import { agreementSection } from './sections/agreement.ts';
import { historySection } from './sections/history.ts';
import { incidentsSection } from './sections/incidents.ts';
import { inputSection } from './sections/input.ts';
import { judgesSection } from './sections/judges.ts';
import { modelSection } from './sections/model.ts';
import { ratingsSection } from './sections/ratings.ts';
import { systemsSection } from './sections/systems.ts';
import { thumbsSection } from './sections/thumbs.ts';
import { winRatesSection } from './sections/win-rates.ts';
import { openIncidents } from './standings.ts';
import { STYLE } from './style.ts';
import { caveatsOf, verdictOf } from './verdict.ts';

export interface ReportOptions {
  /** An http(s) address in which `{id}` stands for a record's id. */
  traceUrl?: string;
  /** The page comes from a running pipeline. */
  live?: boolean;
}

// The page has no script and loads nothing. The policy holds it to that, should an escape ever be missed.
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

async function sectionsOf(summary: Summary, { traceUrl }: ReportOptions): Promise<Section[]> {
  const opening = [
    agreementSection(summary),
    await historySection(summary),
    incidentsSection(summary, traceUrl),
  ];
  return [
    // While an incident is open, it comes first, and then how it came about.
    ...(openIncidents(summary).length > 0 ? opening.reverse() : opening),
    judgesSection(summary),
    systemsSection(summary),
    await winRatesSection(summary),
    ratingsSection(summary),
    await modelSection(summary),
    thumbsSection(summary),
    inputSection(summary),
  ];
}

function masthead({ records, votes, refits }: Summary, live: boolean): Html {
  const refitted = refits.time === null ? null : moment(refits.time);
  const facts = [
    live && 'live',
    plural(records.read, 'record'),
    plural(votes.joined, 'vote'),
    live && refitted && `analysed ${refitted}`,
    live && refits.behind && 'newer feedback awaits the next refit',
  ];
  return html`<div class="masthead"><b>Plumbline report</b><span>${facts.filter(Boolean).join(' · ')}</span></div>`;
}

/** The whole report as one self-contained page. The same summary gives the same bytes. */
export async function renderReport(summary: Summary, options: ReportOptions = {}): Promise<string> {
  const { headline, alarmed, lines } = verdictOf(summary);
  const sections = await sectionsOf(summary, options);
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy" content="${POLICY}">
      <link rel="icon" href="data:,">
      <title>Plumbline report${summary.simulated && ' (simulated)'}</title>
      <style>${STYLE}</style>
    </head>
    <body>
    <header>
      ${masthead(summary, options.live ?? false)}
      ${caveatsOf(summary).map((caveat) => html`<p class="caveat">${caveat}</p>`)}
      <h1 class="${alarmed && 'alarmed'}">${phrase(headline)}</h1>
      <dl class="verdict">${lines.map(({ label, text }) => html`<dt>${label}</dt><dd>${phrase(text)}</dd>`)}</dl>
      <nav>${sections.map(({ id, label }) => html`<a href="#${id}">${label}</a>`)}</nav>
    </header>
    <main>${sections.map(({ id, title, body }) => html`<section id="${id}"><h2>${title}</h2>${body}</section>`)}</main>
    <footer>
      Intervals are 95%, and take the request as the independent unit. Every figure here is also in
      <code>${options.live ? 'GET /v1/summary' : 'summary.json'}</code>.
    </footer>
    </body>
    </html>
  `.markup;
}
