// What a model says to its user around a summary: in English, and the commonest forms in other languages.

/** One pattern that matches any of a list, which may be spread over lines. */
export function anyOf(list: string): string {
  return `(?:${list.trim().replace(/\s*\n\s*/g, '|')})`;
}

const SUMMARY = anyOf(`
  summar(?:y|ies|i[sz]ed|i[sz]ation)|tl;?dr|overview|recap|rundown|gist|synopsis|takeaways?|highlights|points
  resumen|resumo|résumé|zusammenfassung|riassunto|samenvatting|puntos clave|摘要|总结|要約|요약`);
const QUALIFIER = '(?:(?:a|the|in|key|main|short|brief|quick|concise|executive|final|article|bullet) ){0,3}';
const LABEL = `${QUALIFIER}(?:${SUMMARY}|answer|findings|details|conclusion|sources|references|action items)(?: of the \\w+)?`;
const AGREEMENT = anyOf(`
  sure(?: thing)?|certainly|of course|absolutely|okay|ok|got it|no problem|great question
  i(?:['’]d| would) be (?:happy|glad) to help|¡?claro|¡?por supuesto|gerne?|natürlich|bien sûr|certo|好的|当然`);
const PRESENTS = anyOf(`
  here(?:['’]s| is| are)|below (?:is|are)|the following (?:is|are)|this is (?=an? (?:\\w+ )?summary)
  (?:i['’]ve|i have|i['’]ll|i will|let me) (?=summari|written|prepared|provide)|the \\w+ can be (?=summari)
  aquí (?:tienes?|está|te)|a continuación|hier (?:ist|sind)|voici|ecco|aqui está|以下`);
const IN_SENTENCE = '[^\\n.:：。]{0,160}';

const PREAMBLE = new RegExp(
  `^(?:${AGREEMENT}[,.!，！。]\\s*){0,2}` +
    anyOf(`
      (?:based on [^\\n.:,]{0,60}, )?${PRESENTS}(?:${IN_SENTENCE}${SUMMARY}${IN_SENTENCE}(?:[:：。]|[.!](?=\\s))|${IN_SENTENCE}[:：](?= *\\n))
      ${LABEL} ?(?:[:：]|\\n)
      (?<=[.!！。]\\s*\\n)`),
  'i',
);

const OFFER = anyOf(`
  (?:please |just )?let me know (?:if|whether|how) (?:you(?:['’]d| would| need| want| have any| require)|(?:there['’]s|there is) any|i can|this)
  (?:would|do) you (?:like|want|need|prefer) (?:me to|an? (?:more|shorter|longer)|more|any|further|this|it)
  (?:want me to|shall i) |(?:i )?hope (?:this|that)(?: summary)? (?:helps|is helpful)|(?:please )?feel free to (?:ask|let me)
  is there anything else|if you(?:['’]d| would)? (?:like|want|need|have any)[^\\n.]{0,80}(?:i can|let me know|feel free|just ask)
  (?:i['’]m |i['’]d be )?happy to (?:expand|elaborate|shorten|adjust|revise) (?:on )?(?:any|this|it|further)
  i can also (?:provide|make|shorten|expand|turn)|\\(?word count:|\\(\\d+ words\\)
  ¿(?:quieres|te gustaría|deseas?|necesitas?) (?:que|más|un|alg)|espero que (?:te|esto|este resumen)|avísame si
  möchte(?:n sie|st du), dass ich|soll ich|ich hoffe, das hilft|(?:souhaitez|voulez)-vous que je|n['’]hésitez pas à me|如果您?你?需要|希望这`);
/** An offer that starts a line or a sentence of the last paragraph, with the rest of its line and any options. */
const CLOSING = new RegExp(
  `(?:\\n|(?<=[.!?]) |(?<=[。！]))${OFFER}[^\\n]{0,200}(?:(?<=:)(?:\\n+(?:[-*•]|\\d[.)]) [^\\n]*\\?)+)?$`,
  'i',
);
const LONGEST_CLOSING = 300;
const ONLY_LABEL = new RegExp(`^${LABEL} ?[:：]?$`, 'i');

/** A line that only announces what follows, such as "Key points:". */
export function isLabel(line: string): boolean {
  return ONLY_LABEL.test(line);
}

export function withoutPreamble(text: string): string {
  return text.replace(PREAMBLE, '').trimStart();
}

export function withoutClosing(text: string): string {
  for (let rest = text; ; ) {
    const tail = Math.max(0, rest.length - LONGEST_CLOSING);
    const at = rest.slice(tail).search(CLOSING);
    if (at < 0) return rest;
    rest = rest.slice(0, tail + at).trimEnd();
  }
}
