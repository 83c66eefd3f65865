import { baseOf } from './language.ts';
import { anyOf } from './pleasantries.ts';

const TASK = anyOf(`
  summari[sz]|provid|assist|comply|fulfil|generat|creat|produc|writ|process|(?:access|open)(?! my | our )|brows|complet|engag
  continu|proceed|discuss|shar|offer|help(?! but| \\w+ing| it| my)|do (?:that|this)|give (?:you )?a summary`);
const INPUT = '(?:text|article|document|content|passage|transcript|link|url|file|source|attachment)';

/** How a model declines, or asks for a source that it was not given. */
const PHRASES: Record<string, string> = {
  en: `
    \\bi(?: (?:really |simply )?(?:can ?not|can't|won't|will not|couldn't|could not)(?: be able to)?|(?:'m| am| was) (?:unable|not able|not allowed|not going|not permitted) to) (?:\\w+ly )?${TASK}
    \\bi(?: must| have to|'ll have to) (?:\\w+ly )?(?:decline|refuse)|\\bi(?:'m| am) not comfortable ${TASK}
    \\bi (?:don't|do not|can't|cannot) (?:have (?:access to|the ability|enough (?:information|context))|feel comfortable ${TASK}|(?:see|find) (?:any|an?|the) ${INPUT})
    ^as an? (?:ai|(?:large )?language model),? [^.]{0,40}\\bi\\b|^(?:sorry,? )?(?:unable to|cannot|can't) (?:summari|provide|generate|comply|help with|assist)
    (?<!(?:asked|said|wrote|replied)[:,] )(?:please|could you|can you) (?:provide|paste|share|send)(?: me)?(?: with)? the (?:\\w+ )?${INPUT}
    \\bno ${INPUT} (?:was |has been )?(?:provided|given|attached|to summari)|\\byou (?:haven't|didn't|did not|have not|forgot to) (?:provide|include|paste|attach)
    \\b(?:not|isn't) something i(?: can|'m able to| am able to) ${TASK}
    \\b${INPUT} (?:wasn't|was not|isn't|is not) (?:included|attached|provided) (?:in|to|with) your
    (?:this|that|your) request (?:violates|goes against|cannot be)|against my (?:guidelines|programming)`,
  es: `no (?:puedo|podré|me es posible) (?:resumir|ayudar|proporcionar|generar|cumplir|acceder|hacer|ofrecer|realizar|crear)
    ^como (?:una? )?(?:ia|modelo de lenguaje)|no tengo acceso|por favor,? (?:proporcion|compart)\\S* el (?:texto|artículo)`,
  de: `(?:ich kann|kann ich) [^.]{0,60}(?:nicht|keine)[^.]{0,40}(?:zusammenfass|helfen|erfüllen|erstellen|zugreifen)
    ^als ki\\b|ich habe keinen zugriff`,
  fr: `je ne (?:peux|suis) pas (?:en mesure d.\\s?)?(?:vous |t')?(?:résumer|aider|fournir|répondre|accéder|générer)
    ^en tant qu'ia|je n'ai pas accès`,
  it: `non (?:posso|sono in grado di) (?:riassumere|aiutar|fornir|soddisfare|accedere)`,
  pt: `não (?:posso|consigo) (?:resumir|ajudar|fornecer|atender|acessar)`,
  zh: `我(?:无法|不能|無法)|^.{0,3}抱歉[^。]{0,12}(?:无法|不能|無法)`,
  ja: `(?:要約|お手伝い|対応|お答え|提供)(?:すること)?[はが]?(?:でき(?:ません|かねます))`,
};

const PATTERNS = new Map(Object.entries(PHRASES).map(([tag, list]) => [tag, new RegExp(anyOf(list))]));
const ENGLISH = PATTERNS.get('en');
/** A refusal comes at once, or after a sentence of apology. */
const OPENING = 200;

/** Undefined where the language's phrases are unknown. Models often refuse in English whatever they read. */
export function opensWithRefusal(text: string, language: string): boolean | undefined {
  // What is in quotation marks was said by someone else.
  const opening = text
    .slice(0, OPENING)
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/(?<=.)["“«„「][^"”»“」]*["”»“」]?/g, '');
  const own = PATTERNS.get(baseOf(language));
  if (own?.test(opening) || (own !== ENGLISH && ENGLISH?.test(opening))) return true;
  return own ? false : undefined;
}

export function knowsRefusals(language: string): boolean {
  return PATTERNS.has(baseOf(language));
}
