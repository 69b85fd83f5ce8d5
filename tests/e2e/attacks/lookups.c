/* Preloaded into the daemon in place of the resolver. It writes each name that is looked up to the
 * file $LANES_TEST_LOOKUPS and finds none, so that the tests see lookups and send none. */
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>

int
getaddrinfo (const char *name,
             const char *service,
             const struct addrinfo *req,
             struct addrinfo **pai)
{
  __typeof__ (getaddrinfo) *real = dlsym (RTLD_NEXT, "getaddrinfo");
  struct addrinfo numeric = req != NULL ? *req : (struct addrinfo){ 0 };
  const char *path = getenv ("LANES_TEST_LOOKUPS");
  FILE *record = NULL;

  if (name != NULL && path != NULL && (numeric.ai_flags & AI_NUMERICHOST) == 0)
    record = fopen (path, "ae");
  if (record != NULL)
    {
      fprintf (record, "%s\n", name);
      fclose (record);
    }

  numeric.ai_flags |= AI_NUMERICHOST;
  return real (name, service, &numeric, pai);
}
