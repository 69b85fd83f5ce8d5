/* What the window draws over a lane's screen. Each mark shows on light and on dark pixels. */
#pragma once

#include <gtk/gtk.h>

/* The agent's pointer, with its tip at @tip. */
void lanes_mark_pointer (GtkSnapshot *snapshot, const graphene_point_t *tip);

/* A ring that grows and fades as @progress goes from 0 to 1. */
void lanes_mark_click (GtkSnapshot *snapshot, const graphene_point_t *center, float progress);

/* A frame around what an action would touch. The rest is dimmed. */
void lanes_mark_target (GtkSnapshot *snapshot, const graphene_rect_t *target);
