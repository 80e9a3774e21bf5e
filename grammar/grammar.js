/**
 * @file The structure of clinical notes and transcripts. It knows layout and no medicine, and any text parses.
 */

const SPEAKERS = [
  "user", "human", "patient", "pt", "question", "q", "prompt", "system",
  "assistant", "ai", "bot", "chatbot", "model", "gpt", "chatgpt", "claude", "a",
  "doctor", "dr", "physician", "clinician", "nurse", "pharmacist", "provider", "guest_family", "patient_guest",
].join("|");

const REST_OF_LINE = /[^\r\n]*/;
const EMPHASIS = /[*_]{0,2}/;

// Sections and turns bind tighter than a sentence that starts with the same words.
const opener = (precedence, ...parts) => token(prec(precedence, seq(...parts)));

export default grammar({
  name: "clinical_note",

  extras: () => [/[ \t\f\v\u00a0\ufeff]/],

  rules: {
    document: ($) => seq(repeat($._block), repeat($.section), repeat($.turn)),

    turn: ($) => seq($.speaker, repeat($._block), repeat($.section)),

    section: ($) => seq(choice($.title, $.label), repeat($._block)),

    _block: ($) => choice($.sentence, $.list_item, $.table_row, $.answer, $.fence, $.directive, $._line_break),

    list_item: ($) => prec.right(seq($.marker, optional($.label), repeat($.sentence))),

    speaker: () =>
      token(prec(4, choice(
        seq(EMPHASIS, new RegExp(SPEAKERS, "i"), EMPHASIS, ":", EMPHASIS),
        seq("[", new RegExp(SPEAKERS, "i"), /\]:?/),
        seq(/#{1,6} */, /instruction|response|user|assistant|human|system/i, /:|:? *(\r\n?|\n)/),
      ))),

    title: () => opener(2, /#{1,6}[ \t]/, /[^\r\n:]*/, /:?/),

    label: () => opener(1, EMPHASIS, /[A-Za-z][A-Za-z/&'-]*( [A-Za-z/&'-]+){0,5} ?/, EMPHASIS, ":", EMPHASIS),

    marker: () => opener(3, choice(/[-*+][ \t]/, /[•◦▪·]/, /\d{1,2}[.)][ \t]/)),

    table_row: () => opener(2, "|", REST_OF_LINE),

    answer: () => opener(5, EMPHASIS, /(final )?answer/i, EMPHASIS, ":", /[ *]*[01]/),

    fence: () => opener(2, /```|~~~/, /[^\r\n`]*/),

    directive: () =>
      token(prec(6, choice(
        seq(/<!-- *medrule:/, /([^\r\n-]|-[^\r\n-]|--+[^\r\n>-])*/, /(-+>?)?/),
        seq(/((#|\/\/) *)?medrule:/, REST_OF_LINE),
      ))),

    // A full stop ends a sentence unless a small letter or a digit follows, as in "b.i.d" and "0.25".
    sentence: () =>
      token(seq(
        /[^ \t\f\v\u00a0\ufeff\r\n]/,
        repeat(choice(/[^.!?<\[\r\n]/, /[.?]+[a-z0-9]/, /<[^!\r\n]/, /\[[^dp\r\n]/)),
        /([.!?]+[)\]"'*_\u201d]*,*)?/,
      )),

    _line_break: () => /\r\n?|\n/,
  },
});
