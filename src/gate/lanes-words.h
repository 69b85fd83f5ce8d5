/* The words by which action classes are guessed, in every language of data/action-words.ini. */
#pragma once

#include "lanes-request.h"

typedef enum
{
  LANES_WORDS_LABELS,
  LANES_WORDS_VERBS,
  LANES_WORDS_NOUNS,
  LANES_WORDS_FIELDS,
} LanesWordList;

/* @text as lower-case words without accents, one space apart: “deleteUser_2” is “delete user 2”. */
char *lanes_words_fold (const char *text);

/* The classes with an entry in @list that is in @text as whole words, or is all of @text. */
LanesClasses lanes_words_find (LanesWordList list, const char *text);
LanesClasses lanes_words_find_exact (LanesWordList list, const char *text);
