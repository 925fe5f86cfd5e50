/* The grammar of .expr files. Its actions only call src/syntax/build.c. */
%require "3.6"
%define api.pure full
%define api.value.type union
%define api.token.prefix {TOKEN_}
%define api.location.type {source_span}
%define parse.error custom
%define parse.lac full
%locations
%param {struct parsing *parsing}
%expect 0

%code requires {
#include "syntax/parsing.h"

typedef struct span source_span;
}

%code {
/* Room for every tree that is within MAX_NESTING. */
#define YYMAXDEPTH (10 * MAX_NESTING)

#define YYLLOC_DEFAULT(whole, parts, count)                                                        \
    ((whole) = (count) ? span_between(YYRHSLOC(parts, 1), YYRHSLOC(parts, count))                  \
                       : (struct span){ YYRHSLOC(parts, 0).end, YYRHSLOC(parts, 0).end })

#define CHECK(built)                                                                               \
    do {                                                                                           \
        if (!(built))                                                                              \
            YYABORT;                                                                               \
    } while (0)
#define CHAIN(kind, left, link, right) build_chain(parsing, kind, left, link, right)
#define STATEMENT(...) build_statement(parsing, (struct statement){ __VA_ARGS__ })

static int yylex(YYSTYPE *value, struct span *span, struct parsing *parsing);
static void yyerror(const struct span *span, struct parsing *parsing, const char *message);
}

%token NAME NUMBER SUPERSCRIPT STRING
%token END    /* a `;`, or the end of a statement's last line */
%token BESIDE /* between the factors of `3x` */
%token VAR CONST PARAM DATA INPUT LAYER MINIMIZE MAXIMIZE SOLVE FIT SUBJECT TO WEIGHTED_BY
%token FOR IN IF AND OR NOT LE GE EQ NE DOTS

%type <double> NUMBER SUPERSCRIPT
%type <struct token> NAME
%nterm <struct ast *> name head dimensions dimension equation weight
%nterm <struct ast *> expression primary function arguments list row
%nterm <struct ast *> optional_clauses clauses loop layer settings setting
%nterm <struct statement *> declarators declarator variables variable columns column

%left OR
%left AND
%precedence NOT
%left '<' '>' LE GE EQ NE
%left '+' '-'
%left '*' '/' '%' BESIDE
%precedence SIGN
%precedence '^'

%%

file: statement | file END statement;

statement:
  %empty
| expression                { CHECK(STATEMENT(STATEMENT_EXPRESSION, @$, .value = $1)); }
| expression '=' expression { CHECK(build_definition(parsing, $1, $3)); }
| CONST declarators optional_clauses { CHECK(build_declaration(parsing, STATEMENT_CONST, $2, $3)); }
| PARAM declarators         { CHECK(build_declaration(parsing, STATEMENT_PARAM, $2, NULL)); }
| VAR variables optional_clauses { CHECK(build_declaration(parsing, STATEMENT_VAR, $2, $3)); }
| DATA columns              { CHECK(build_declaration(parsing, STATEMENT_DATA, $2, NULL)); }
| INPUT list                { CHECK(STATEMENT(STATEMENT_INPUT, @$, .value = $2)); }
| LAYER name '=' layer      { CHECK(STATEMENT(STATEMENT_LAYER, @$, .head = $2, .value = $4)); }
| MINIMIZE expression       { CHECK(STATEMENT(STATEMENT_MINIMIZE, @$, .value = $2)); }
| MAXIMIZE expression       { CHECK(STATEMENT(STATEMENT_MAXIMIZE, @$, .value = $2)); }
| SOLVE equation optional_clauses
                            { CHECK(STATEMENT(STATEMENT_SOLVE, @$, .value = $2, .clauses = $3)); }
| FIT equation weight       { CHECK(STATEMENT(STATEMENT_FIT, @$, .value = $2, .weight = $3)); }
| SUBJECT TO equation optional_clauses
    { CHECK(STATEMENT(STATEMENT_CONSTRAINT, @$, .value = $3, .clauses = $4)); }
;

equation:
  expression
| expression '=' expression { CHECK($$ = build_equation(parsing, $1, $3)); }
;

weight: %empty { $$ = NULL; } | WEIGHTED_BY expression { $$ = $2; };

/* Each name is a statement of its own, so a list of them is known by its first. */
declarators: declarator | declarators ',' declarator { $$ = $1; (void)$3; };
variables: variable | variables ',' variable { $$ = $1; (void)$3; };
columns: column | columns ',' column { $$ = $1; (void)$3; };

declarator: head '=' expression { CHECK($$ = STATEMENT(.span = @$, .head = $1, .value = $3)); };

variable:
  declarator
| head                      { CHECK($$ = STATEMENT(.span = @$, .head = $1)); }
| declarator IN '[' expression ',' expression ']' { $$ = $1; $$->lower = $4; $$->upper = $6; }
| head IN '[' expression ',' expression ']'
    { CHECK($$ = STATEMENT(.span = @$, .head = $1, .lower = $4, .upper = $6)); }
;

column:
  name                      { CHECK($$ = STATEMENT(.span = @$, .head = $1)); }
| name '=' STRING           { CHECK($$ = STATEMENT(.span = @$, .head = $1, .header = @3)); }
| name '=' NUMBER           {
    struct ast *number = build_number(parsing, $3, @3);
    CHECK(number && ($$ = STATEMENT(.span = @$, .head = $1, .value = number)));
  }
;

layer:
  name '(' ')' { CHECK($$ = build_applied(parsing, AST_CALL, @$, $1, &(struct ast){ 0 })); }
| name '(' settings ')'     { CHECK($$ = build_applied(parsing, AST_CALL, @$, $1, $3)); }
;

settings:
  setting                   { CHECK($$ = build_unary(parsing, AST_LIST, @$, $1)); }
| settings ',' setting      { CHECK($$ = build_child(parsing, $1, $3)); }
;

setting:
  expression
| name '=' expression       {
    struct ast *value = build_unary(parsing, AST_LIST, @$, $3);
    CHECK($$ = build_applied(parsing, AST_KEYWORD, @$, $1, value));
  }
;

head:
  name
| name '[' dimensions ']'   { CHECK($$ = build_applied(parsing, AST_ELEMENT, @$, $1, $3)); }
;

dimensions:
  dimension                 { CHECK($$ = build_unary(parsing, AST_LIST, @$, $1)); }
| dimensions ',' dimension  { CHECK($$ = build_child(parsing, $1, $3)); }
;

dimension:
  expression
| expression DOTS expression { CHECK($$ = build_binary(parsing, AST_RANGE, @$, $1, $3)); }
;

optional_clauses: %empty { $$ = NULL; } | clauses;

clauses:
  loop                      { CHECK($$ = build_unary(parsing, AST_LIST, @$, $1)); }
| clauses loop              { CHECK($$ = build_child(parsing, $1, $2)); }
| clauses IF expression
    { CHECK($$ = build_child(parsing, $1, build_unary(parsing, AST_FILTER, @3, $3))); }
;

loop:
  FOR name IN expression DOTS expression {
    struct ast *ends = build_binary(parsing, AST_LIST, @$, $4, $6);
    CHECK($$ = build_applied(parsing, AST_FOR, @$, $2, ends));
  }
| FOR name IN expression    { CHECK($$ = build_rows(parsing, @$, $2, $4)); }
;

expression:
  primary
| expression OR expression      { CHECK($$ = CHAIN(AST_OR, $1, LINK_NONE, $3)); }
| expression AND expression     { CHECK($$ = CHAIN(AST_AND, $1, LINK_NONE, $3)); }
| NOT expression                { CHECK($$ = build_unary(parsing, AST_NOT, @$, $2)); }
| expression '<' expression     { CHECK($$ = CHAIN(AST_COMPARISON, $1, LINK_LT, $3)); }
| expression '>' expression     { CHECK($$ = CHAIN(AST_COMPARISON, $1, LINK_GT, $3)); }
| expression LE expression      { CHECK($$ = CHAIN(AST_COMPARISON, $1, LINK_LE, $3)); }
| expression GE expression      { CHECK($$ = CHAIN(AST_COMPARISON, $1, LINK_GE, $3)); }
| expression EQ expression      { CHECK($$ = CHAIN(AST_COMPARISON, $1, LINK_EQ, $3)); }
| expression NE expression      { CHECK($$ = CHAIN(AST_COMPARISON, $1, LINK_NE, $3)); }
| expression '+' expression     { CHECK($$ = CHAIN(AST_SUM, $1, LINK_PLUS, $3)); }
| expression '-' expression     { CHECK($$ = CHAIN(AST_SUM, $1, LINK_MINUS, $3)); }
| expression '*' expression     { CHECK($$ = CHAIN(AST_PRODUCT, $1, LINK_TIMES, $3)); }
| expression '/' expression     { CHECK($$ = CHAIN(AST_PRODUCT, $1, LINK_OVER, $3)); }
| expression '%' expression     { CHECK($$ = CHAIN(AST_PRODUCT, $1, LINK_MODULO, $3)); }
| expression BESIDE expression  { CHECK($$ = CHAIN(AST_PRODUCT, $1, LINK_BESIDE, $3)); }
| '-' expression %prec SIGN     { CHECK($$ = build_unary(parsing, AST_NEGATE, @$, $2)); }
| '+' expression %prec SIGN     { $$ = $2; }
| primary '^' expression        { CHECK($$ = build_power(parsing, $1, $3, false)); }
| primary SUPERSCRIPT
    { CHECK($$ = build_power(parsing, $1, build_number(parsing, $2, @2), true)); }
;

primary:
  NUMBER                        { CHECK($$ = build_number(parsing, $1, @$)); }
| name
| '(' expression ')'            { $$ = build_bracketed(parsing, $2, @$); }
| function '(' arguments ')'    { CHECK($$ = build_applied(parsing, AST_CALL, @$, $1, $3)); }
| name '[' list ']'             { CHECK($$ = build_applied(parsing, AST_ELEMENT, @$, $1, $3)); }
| '[' row ']'                   { $$ = build_bracketed(parsing, $2, @$); }
;

name: NAME { CHECK($$ = build_name(parsing, $1.name, $1.qualified, @$)); };

function:
  name
| IF { CHECK($$ = build_name(parsing, syntax_intern_name(parsing->syntax, "if", 2), true, @$)); }
;

arguments:
  %empty                        { CHECK($$ = build_node(parsing, AST_LIST, @$)); }
| list
| expression clauses            {
    struct ast *generator = build_binary(parsing, AST_GENERATOR, @$, $2, $1);
    CHECK($$ = build_unary(parsing, AST_LIST, @$, generator));
  }
;

row: list | list ',';

list:
  expression                    { CHECK($$ = build_unary(parsing, AST_LIST, @$, $1)); }
| list ',' expression           { CHECK($$ = build_child(parsing, $1, $3)); }
;

%%

static int yylex(YYSTYPE *value, struct span *span, struct parsing *parsing)
{
    int kind = next_token(parsing);
    *span = parsing->current.span;
    if (kind == TOKEN_NAME)
        value->TOKEN_NAME = parsing->current;
    else
        value->TOKEN_NUMBER = parsing->current.number;
    return kind;
}

/* Syntax errors go elsewhere, so the parser's stack is full. */
static void yyerror(const struct span *span, struct parsing *parsing, const char *message)
{
    (void)message;
    report_too_deep(parsing, *span);
}

static int yyreport_syntax_error(const yypcontext_t *context, struct parsing *parsing)
{
    yysymbol_kind_t symbols[YYNTOKENS];
    int kinds[YYNTOKENS];
    size_t count = 0;
    int found = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    for (int k = 0; k < found; k++) {
        int kind = 0;
        while (YYTRANSLATE(kind) != symbols[k])
            kind++;
        kinds[count++] = kind;
    }
    report_unexpected(parsing, kinds, count);
    return 0;
}
