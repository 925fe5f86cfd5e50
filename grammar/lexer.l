/* Splits decoded text into tokens. src/syntax/tokens.c then finds the ends of statements, the
 * products with no sign, and the words that are keywords only in their places. */
%option reentrant never-interactive batch full ecs 8bit warn nodefault
%option noyywrap noinput nounput noyyalloc noyyrealloc noyyfree
%option extra-type="struct parsing *"

%{
#include "parser.h"

#include <string.h>

#define YY_DECL int scanner_next(struct token *token, yyscan_t yyscanner)
#define YY_USER_ACTION                                                                             \
    token->span = (struct span){ yyextra->scanned, yyextra->scanned + (uint32_t)yyleng };          \
    yyextra->scanned = token->span.end;
#define KEEP_ONLY(count)                                                                           \
    do {                                                                                           \
        yyless(count);                                                                             \
        yyextra->scanned = token->span.end = token->span.begin + (uint32_t)yyleng;                 \
    } while (0)

/* Out of reach: the buffer never grows, and all the scanner's state fits its cells. */
#define YY_FATAL_ERROR(message) abort()
%}

DIGITS      [0-9]+
EXPONENT    [eE]("+"|"-"|"−")?{DIGITS}
REAL        ({DIGITS}"."[0-9]*|"."{DIGITS}){EXPONENT}?|{DIGITS}{EXPONENT}
NUMBER      {DIGITS}|{REAL}

/* Every character outside the blocks of signs and spaces. scan_name looks at each one closely. */
TAIL        [\x80-\xBF]
LATIN       "µ"|\xC3[\x80-\x96\x98-\xB6\xB8-\xBF]
TECHNICAL   \xE2[\x82\x84\x85\xB0-\xBF]{TAIL}
DISTANT     [\xC4-\xDF]{TAIL}|[\xE0\xE1\xE4-\xEE]{TAIL}{2}|\xE3[\x81-\xBF]{TAIL}|[\xF0-\xF4]{TAIL}{3}
LETTER      [A-Za-z_]|{LATIN}|{TECHNICAL}|{DISTANT}
NAME        {LETTER}({LETTER}|[0-9])*

/* No-break, typographic, zero-width and ideographic spaces, and a stray byte-order mark. */
WIDE_SPACE  \xC2\xA0|\xE2\x80[\x80-\x8B\xAF]|\xE2\x81[\x9F\xA0]|\xE3\x80\x80|\xEF\xBB\xBF
RAISED      "⁰"|"¹"|"²"|"³"|"⁴"|"⁵"|"⁶"|"⁷"|"⁸"|"⁹"

%%

([ \t\f\v]|{WIDE_SPACE})+   token->indented = true;
"#".*                       ;
\n                          { token->starts_line = true; token->indented = false; }

"var"                       return TOKEN_VAR;
"const"                     return TOKEN_CONST;
"param"                     return TOKEN_PARAM;
"in"                        return TOKEN_IN;
"for"                       return TOKEN_FOR;
"if"                        return TOKEN_IF;
"and"                       return TOKEN_AND;
"or"                        return TOKEN_OR;
"not"                       return TOKEN_NOT;
minimi[sz]e                 return TOKEN_MINIMIZE;
maximi[sz]e                 return TOKEN_MAXIMIZE;
"solve"                     return TOKEN_SOLVE;
"fit"                       return TOKEN_FIT;
"subject"                   return TOKEN_SUBJECT;

{NAME}                      return scan_name(yyextra, token, yytext, (size_t)yyleng);
((np|numpy)(".linalg")?|math)"."{NAME} {
    const char *name = strrchr(yytext, '.') + 1;
    token->qualified = true;
    return scan_name(yyextra, token, name, strlen(name));
}
"s.t."                      {
    return reject_text(yyextra, token, "'s.t.' is not a statement", "write 'subject to'");
}
{NAME}"."{LETTER}           {
    KEEP_ONLY((int)strcspn(yytext, ".") + 1);
    return reject_text(yyextra, token, "only 'np.', 'numpy.' and 'math.' can stand before a name",
                       "leave this prefix out, or write '*' to multiply");
}
"∞"                         { token->qualified = true; return scan_name(yyextra, token, "inf", 3); }
\"[^"\n]*\"                 return TOKEN_STRING;

{NUMBER}                    return scan_number(yyextra, token, yytext);
{DIGITS}".."                { KEEP_ONLY(yyleng - 2); return scan_number(yyextra, token, yytext); }
("⁻"|"⁺")?{RAISED}+         return scan_superscript(token, yytext);

    /* Other languages' numbers, which must not pass for products. `2.5f(x)` and `2.5fx` do. */
{NUMBER}_[0-9_]*            return reject_number(yyextra, token, "leave out the '_'");
0[xX][0-9A-Fa-f]+|0[bB][01]+|0[oO][0-7]+ {
    return reject_number(yyextra, token, "write it in decimal, or write '*' to multiply");
}
{NUMBER}[dD][-+]?{DIGITS}   {
    return reject_number(yyextra, token, "an exponent begins with 'e'; write '*' to multiply");
}
{REAL}[fF]                  {
    return reject_number(yyextra, token, "leave out the suffix, or write '*' to multiply");
}
{REAL}[fF]({LETTER}|[0-9([]) {
    KEEP_ONLY((int)strcspn(yytext, "fF"));
    return scan_number(yyextra, token, yytext);
}

"+"                         return '+';
"-"|"−"|"–"|"‐"|"‑"         return '-';
"*"|"×"|"·"|"⋅"|"∙"|"∗"     return '*';
"/"|"÷"|"∕"                 return '/';
"^"|"**"                    return '^';
"<="|"≤"                    return TOKEN_LE;
">="|"≥"                    return TOKEN_GE;
"=="                        return TOKEN_EQ;
"!="|"≠"                    return TOKEN_NE;
".."                        return TOKEN_DOTS;
";"                         return TOKEN_END;
[%<>=,()[\]]                return yytext[0];

"//"                        {
    return reject_text(yyextra, token, "'//' is a comment to some and a division to others",
                       "write '#' to start a comment, or floor(a/b) to divide");
}
{DIGITS}?"..."              {
    return reject_text(yyextra, token, "there are three dots here", "a range is written 1..n");
}
\"                          return reject_text(yyextra, token, "this '\"' is never closed", "");
.{TAIL}*                    return reject_character(yyextra, token->span);
<<EOF>>                     return TOKEN_YYEOF;

%%

void *yyalloc(yy_size_t size, yyscan_t scanner)
{
    struct parsing *parsing = yyget_extra(scanner);
    size_t first = parsing->scanner_cells_used;
    parsing->scanner_cells_used += (size + sizeof(max_align_t) - 1) / sizeof(max_align_t);
    return parsing->scanner_cells_used <= SCANNER_CELLS ? &parsing->scanner_cells[first] : NULL;
}

void *yyrealloc(void *old, yy_size_t size, yyscan_t scanner)
{
    (void)old, (void)size, (void)scanner;
    return NULL;
}

void yyfree(void *old, yyscan_t scanner)
{
    (void)old, (void)scanner;
}

/* Freeing `scanner_memory` closes it. */
bool scanner_open(struct parsing *parsing)
{
    size_t length = strlen(parsing->text);
    char *copy = ARENA_NEW(&parsing->scanner_memory, char, length + 2);
    if (!copy || yylex_init_extra(parsing, &parsing->scanner) != 0)
        return false;
    memcpy(copy, parsing->text, length);
    return yy_scan_buffer(copy, length + 2, parsing->scanner) != NULL;
}
