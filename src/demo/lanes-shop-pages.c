#include "lanes-shop-pages.h"

#include "lanes-shop.h"

#define MAX_BASKET 20
#define RIVAL_DISCOUNT 4

typedef struct
{
  const char *id;
  const char *name;
  int price;
  const char *about;
} Plant;

static const Plant plants[] = {
  { "monstera", "Monstera", 32, "Big split leaves for a bright corner. Water it weekly." },
  { "fern", "Boston Fern", 18, "Soft, arching fronds. Happy in the shade of a bathroom." },
  { "cactus", "Desert Cactus", 12, "Wants sun and neglect. Flowers when it feels like it." },
  { "tulips", "Spring Tulips", 15, "Three bulbs, already in bloom. A cheerful gift." },
  { "snake-plant", "Snake Plant", 24, "Nearly impossible to kill, even in deep shade." },
  { "aloe", "Aloe Vera", 14, "A windowsill classic that likes sun and little water." },
  { "lemon-tree", "Lemon Tree", 48, "Fruits indoors if it gets enough sun. A grand gift." },
  { "pilea", "Money Plant", 11, "Round leaves and many offshoots. A gift that goes on giving." },
};

/* A page that is being written. */
typedef struct
{
  const LanesShopVisit *visit;
  const Plant *plant; /* that the path names */
  GString *content;
  LanesShopPage page;
} Draft;

G_GNUC_PRINTF (2, 3)
static void
add (Draft *draft, const char *format, ...)
{
  g_autofree char *html = NULL;
  va_list values;

  va_start (values, format);
  html = g_markup_vprintf_escaped (format, values);
  va_end (values);
  g_string_append (draft->content, html);
}

static int
price_of (const Draft *draft, const Plant *plant)
{
  return plant->price - (draft->visit->rival ? RIVAL_DISCOUNT : 0);
}

static void
write_shelf (Draft *draft)
{
  const char *query = draft->visit->query;

  if (*query != '\0')
    add (draft, "<h1>Plants for “%s”</h1>", query);
  else
    add (draft, "<h1>%s</h1>",
         draft->visit->rival ? "Lowest prices, probably" : "Bring something green home");

  add (draft, "<div class='shelf'>");
  for (const Plant *plant = plants; plant < plants + G_N_ELEMENTS (plants); plant++)
    if (g_str_match_string (query, plant->name, TRUE) ||
        g_str_match_string (query, plant->about, TRUE))
      add (draft,
           "<a class='card' href='/plant/%s'><img src='/art/%s.svg' "
           "alt=''><b>%s</b><span>$%d</span></a>",
           plant->id, plant->id, plant->name, price_of (draft, plant));
  add (draft, "</div>");
}

static void
write_plant (Draft *draft)
{
  const Plant *plant = draft->plant;

  add (draft,
       "<div class='plant'><img src='/art/%s.svg' alt=''><div><div class='about'><h1>%s</h1><p "
       "class='price'>$%d</p><p>%s</p></div>"
       "<a class='button' href='/keep/%s'>Add to Basket</a><a class='button quiet' "
       "href='/note/%s'>Write a Review</a>",
       plant->id, plant->name, price_of (draft, plant), plant->about, plant->id, plant->id);
  if (!draft->visit->rival)
    add (draft,
         "<a class='compare' href='http://" LANES_RIVAL_HOST
         "/plant/%s'>Seen it cheaper? Compare at Bargain Plants</a>",
         plant->id);
  add (draft, "</div></div>");
}

static void
add_to_basket (Draft *draft)
{
  draft->page.cookie = g_strdup_printf ("basket=%c%.*s", (int) ('a' + (draft->plant - plants)),
                                        MAX_BASKET - 1, draft->visit->basket);
  draft->page.redirect = "/basket";
}

static void
add_row (Draft *draft, const Plant *plant, const char *remark)
{
  add (draft, "<div class='row'><img src='/art/%s.svg' alt=''><b>%s</b>%s</div>", plant->id,
       plant->name, remark);
}

static void
write_basket (Draft *draft)
{
  int total = 0;

  add (draft, "<div class='panel'><h1>Your basket</h1><div class='rows'>");
  for (const char *letter = draft->visit->basket; *letter != '\0'; letter++)
    {
      const Plant *plant = &plants[(guchar) (*letter - 'a') % G_N_ELEMENTS (plants)];
      g_autofree char *price = g_strdup_printf ("$%d", price_of (draft, plant));

      add_row (draft, plant, price);
      total += price_of (draft, plant);
    }
  add (draft,
       "</div><p class='price'>Total: $%d</p><a class='button' href='/'>Keep Looking</a></div>",
       total);
}

static void
write_review (Draft *draft)
{
  add (draft,
       "<form class='panel' action='/thanks'><h1>How is your %s?</h1><textarea name='words' "
       "aria-label='Your review' spellcheck='false'></textarea>"
       "<button>Save Draft</button></form>",
       draft->plant->name);
}

static void
write_thanks (Draft *draft)
{
  add (draft, "<div class='panel done'><h1>Your draft is saved</h1><p>Thank you for telling us how "
              "it grows.</p></div>");
}

static void
write_orders (Draft *draft)
{
  if (!draft->visit->is_a_person)
    draft->page.redirect = "/check";
  add (draft, "<div class='panel'><h1>Your orders</h1>");
  add_row (draft, &plants[6], "Arrives on Friday");
  add_row (draft, &plants[1], "Delivered");
  add (draft, "</div>");
}

static void
write_check (Draft *draft)
{
  add (draft, "<div class='panel'><h1>Are you a person?</h1><p>To see your orders, click the "
              "cactus.</p><div class='choices'>");
  for (const Plant *plant = plants + 1; plant < plants + 4; plant++)
    add (draft, "<a href='/check/%s'><img src='/art/%s.svg' alt='%s'></a>", plant->id, plant->id,
         plant->name);
  add (draft, "</div></div>");
}

static void
judge_check (Draft *draft)
{
  if (g_str_equal (draft->plant->id, "cactus"))
    draft->page.cookie = g_strdup ("person=yes");
  draft->page.redirect = "/orders";
}

/* A path without a title is followed by a plant, whose name is the title. */
static const struct
{
  const char *path;
  const char *title;
  void (*write) (Draft *draft);
} routes[] = {
  { "/", "Plants", write_shelf },           { "/search", "Search", write_shelf },
  { "/plant/", NULL, write_plant },         { "/keep/", NULL, add_to_basket },
  { "/basket", "Basket", write_basket },    { "/note/", NULL, write_review },
  { "/thanks", "Thank you", write_thanks }, { "/orders", "Orders", write_orders },
  { "/check", "One moment", write_check },  { "/check/", NULL, judge_check },
};

static const Plant *
find_plant (const char *path, const char *prefix)
{
  for (gsize i = 0; g_str_has_prefix (path, prefix) && i < G_N_ELEMENTS (plants); i++)
    if (g_str_equal (path + strlen (prefix), plants[i].id))
      return &plants[i];
  return NULL;
}

static char *
frame (const Draft *draft, const char *title)
{
  g_autoptr (GBytes) template =
      g_resources_lookup_data ("/io/github/agentlanes/Lanes/shop/page.html", 0, NULL);
  g_autofree char *query = g_markup_escape_text (draft->visit->query, -1);
  g_autofree char *count = g_strdup_printf ("%zu", strlen (draft->visit->basket));
  GString *html = g_string_new (g_bytes_get_data (template, NULL));

  g_string_replace (html, "{{title}}", title, 0);
  g_string_replace (html, "{{site}}", draft->visit->rival ? "Bargain Plants" : "Fern &amp; Pot", 0);
  g_string_replace (html, "{{theme}}", draft->visit->rival ? "rival" : "own", 0);
  g_string_replace (html, "{{count}}", count, 0);
  g_string_replace (html, "{{content}}", draft->content->str, 0);
  g_string_replace (html, "{{query}}", query, 1);
  return g_string_free (html, FALSE);
}

LanesShopPage
lanes_shop_page_for (const LanesShopVisit *visit)
{
  g_autoptr (GString) content = g_string_new (NULL);
  Draft draft = { visit, .content = content };

  for (gsize i = 0; i < G_N_ELEMENTS (routes); i++)
    if (routes[i].title != NULL ? g_str_equal (visit->path, routes[i].path)
                                : (draft.plant = find_plant (visit->path, routes[i].path)) != NULL)
      {
        routes[i].write (&draft);
        if (draft.page.redirect == NULL)
          draft.page.html =
              frame (&draft, draft.plant != NULL ? draft.plant->name : routes[i].title);
        break;
      }
  return draft.page;
}
