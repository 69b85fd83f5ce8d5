/* Guesses at what a request or a control does. A guess can add a question and never removes one. */
#pragma once

#include "lanes-request.h"

LanesClasses lanes_classify_request (const LanesRequest *request);

/* @role is as accessibility trees name it: “button”, “push button”, “link”, “menu item”. */
LanesClasses lanes_classify_control (const char *role, const char *label);
