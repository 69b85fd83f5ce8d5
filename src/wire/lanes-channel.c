#include "lanes-channel.h"

#include "lanes-readiness.h"

G_DECLARE_FINAL_TYPE (LanesChannelInput, lanes_channel_input, LANES, CHANNEL_INPUT, GInputStream)
G_DECLARE_FINAL_TYPE (LanesChannelOutput,
                      lanes_channel_output,
                      LANES,
                      CHANNEL_OUTPUT,
                      GOutputStream)

struct _LanesChannelInput
{
  GInputStream parent_instance;
  LanesFlow *flow;
};

struct _LanesChannelOutput
{
  GOutputStream parent_instance;
  LanesFlow *flow;
};

struct _LanesChannel
{
  GIOStream parent_instance;
  LanesChannelInput *input;
  LanesChannelOutput *output;
};

static void input_pollable_init (GPollableInputStreamInterface *iface);
static void input_waking_init (LanesWakingInterface *iface);
static void output_pollable_init (GPollableOutputStreamInterface *iface);
static void output_waking_init (LanesWakingInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (LanesChannelInput,
                               lanes_channel_input,
                               G_TYPE_INPUT_STREAM,
                               G_IMPLEMENT_INTERFACE (G_TYPE_POLLABLE_INPUT_STREAM,
                                                      input_pollable_init)
                                   G_IMPLEMENT_INTERFACE (LANES_TYPE_WAKING, input_waking_init))
G_DEFINE_FINAL_TYPE_WITH_CODE (LanesChannelOutput,
                               lanes_channel_output,
                               G_TYPE_OUTPUT_STREAM,
                               G_IMPLEMENT_INTERFACE (G_TYPE_POLLABLE_OUTPUT_STREAM,
                                                      output_pollable_init)
                                   G_IMPLEMENT_INTERFACE (LANES_TYPE_WAKING, output_waking_init))
G_DEFINE_FINAL_TYPE (LanesChannel, lanes_channel, G_TYPE_IO_STREAM)

static GSource *
create_source (gpointer stream, LanesFlow *flow, GIOCondition direction, GCancellable *cancellable)
{
  g_autoptr (GSource) watch = lanes_flow_create_source (flow, direction);
  GSource *source = g_pollable_source_new_full (stream, NULL, cancellable);

  g_source_add_child_source (source, watch);
  return source;
}

/* For worker threads only: the main thread would be waiting for itself. */
static gboolean
block_until_ready (gpointer stream,
                   LanesFlow *flow,
                   GIOCondition direction,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GSource) source = create_source (stream, flow, direction, cancellable);

  g_source_set_dummy_callback (source);
  g_source_attach (source, context);
  while (!lanes_flow_is_ready (flow, direction) && !g_cancellable_is_cancelled (cancellable))
    g_main_context_iteration (context, TRUE);
  g_source_destroy (source);

  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static gssize
input_read (GInputStream *stream,
            void *buffer,
            gsize size,
            GCancellable *cancellable,
            GError **error)
{
  LanesFlow *flow = LANES_CHANNEL_INPUT (stream)->flow;

  if (!block_until_ready (stream, flow, G_IO_IN, cancellable, error))
    return -1;
  return lanes_flow_read (flow, buffer, size, error);
}

static gboolean
input_close (GInputStream *stream, GCancellable *cancellable, GError **error)
{
  lanes_flow_shut_down (LANES_CHANNEL_INPUT (stream)->flow, G_IO_IN);
  return TRUE;
}

static gboolean
input_is_readable (GPollableInputStream *stream)
{
  return lanes_flow_is_ready (LANES_CHANNEL_INPUT (stream)->flow, G_IO_IN);
}

static GSource *
input_create_source (GPollableInputStream *stream, GCancellable *cancellable)
{
  return create_source (stream, LANES_CHANNEL_INPUT (stream)->flow, G_IO_IN, cancellable);
}

static gssize
input_read_nonblocking (GPollableInputStream *stream, void *buffer, gsize size, GError **error)
{
  return lanes_flow_read (LANES_CHANNEL_INPUT (stream)->flow, buffer, size, error);
}

static void
input_finalize (GObject *object)
{
  lanes_flow_unref (LANES_CHANNEL_INPUT (object)->flow);
  G_OBJECT_CLASS (lanes_channel_input_parent_class)->finalize (object);
}

static void
input_pollable_init (GPollableInputStreamInterface *iface)
{
  iface->is_readable = input_is_readable;
  iface->create_source = input_create_source;
  iface->read_nonblocking = input_read_nonblocking;
}

static LANES_SUSPENDS gboolean
input_wait (LanesWaking *stream, GCancellable *cancellable, GError **error)
{
  return lanes_flow_wait (LANES_CHANNEL_INPUT (stream)->flow, G_IO_IN, cancellable, error);
}

static void
input_waking_init (LanesWakingInterface *iface)
{
  iface->wait = input_wait;
}

static void
lanes_channel_input_class_init (LanesChannelInputClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = input_finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = input_read;
  G_INPUT_STREAM_CLASS (klass)->close_fn = input_close;
}

static void
lanes_channel_input_init (LanesChannelInput *self)
{
}

static gssize
output_write (GOutputStream *stream,
              const void *data,
              gsize size,
              GCancellable *cancellable,
              GError **error)
{
  LanesFlow *flow = LANES_CHANNEL_OUTPUT (stream)->flow;

  if (!block_until_ready (stream, flow, G_IO_OUT, cancellable, error))
    return -1;
  return lanes_flow_write (flow, data, size, error);
}

static gboolean
output_close (GOutputStream *stream, GCancellable *cancellable, GError **error)
{
  lanes_flow_shut_down (LANES_CHANNEL_OUTPUT (stream)->flow, G_IO_OUT);
  return TRUE;
}

static gboolean
output_is_writable (GPollableOutputStream *stream)
{
  return lanes_flow_is_ready (LANES_CHANNEL_OUTPUT (stream)->flow, G_IO_OUT);
}

static GSource *
output_create_source (GPollableOutputStream *stream, GCancellable *cancellable)
{
  return create_source (stream, LANES_CHANNEL_OUTPUT (stream)->flow, G_IO_OUT, cancellable);
}

static gssize
output_write_nonblocking (GPollableOutputStream *stream,
                          const void *data,
                          gsize size,
                          GError **error)
{
  return lanes_flow_write (LANES_CHANNEL_OUTPUT (stream)->flow, data, size, error);
}

static void
output_finalize (GObject *object)
{
  lanes_flow_unref (LANES_CHANNEL_OUTPUT (object)->flow);
  G_OBJECT_CLASS (lanes_channel_output_parent_class)->finalize (object);
}

static void
output_pollable_init (GPollableOutputStreamInterface *iface)
{
  iface->is_writable = output_is_writable;
  iface->create_source = output_create_source;
  iface->write_nonblocking = output_write_nonblocking;
}

static LANES_SUSPENDS gboolean
output_wait (LanesWaking *stream, GCancellable *cancellable, GError **error)
{
  return lanes_flow_wait (LANES_CHANNEL_OUTPUT (stream)->flow, G_IO_OUT, cancellable, error);
}

static void
output_waking_init (LanesWakingInterface *iface)
{
  iface->wait = output_wait;
}

static void
lanes_channel_output_class_init (LanesChannelOutputClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = output_finalize;
  G_OUTPUT_STREAM_CLASS (klass)->write_fn = output_write;
  G_OUTPUT_STREAM_CLASS (klass)->close_fn = output_close;
}

static void
lanes_channel_output_init (LanesChannelOutput *self)
{
}

static GInputStream *
channel_get_input (GIOStream *stream)
{
  return G_INPUT_STREAM (LANES_CHANNEL (stream)->input);
}

static GOutputStream *
channel_get_output (GIOStream *stream)
{
  return G_OUTPUT_STREAM (LANES_CHANNEL (stream)->output);
}

/* Unlike the default, this also works while a read or a write is waiting, and ends it. */
static gboolean
channel_close (GIOStream *stream, GCancellable *cancellable, GError **error)
{
  lanes_flow_shut_down (LANES_CHANNEL (stream)->input->flow, G_IO_IN | G_IO_OUT);
  return TRUE;
}

static void
channel_close_async (GIOStream *stream,
                     int priority,
                     GCancellable *cancellable,
                     GAsyncReadyCallback callback,
                     gpointer data)
{
  g_autoptr (GTask) task = g_task_new (stream, NULL, callback, data);

  g_task_return_boolean (task, channel_close (stream, NULL, NULL));
}

static void
channel_finalize (GObject *object)
{
  LanesChannel *self = LANES_CHANNEL (object);

  g_object_unref (self->input);
  g_object_unref (self->output);
  G_OBJECT_CLASS (lanes_channel_parent_class)->finalize (object);
}

static void
lanes_channel_class_init (LanesChannelClass *klass)
{
  GIOStreamClass *stream_class = G_IO_STREAM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = channel_finalize;
  stream_class->get_input_stream = channel_get_input;
  stream_class->get_output_stream = channel_get_output;
  stream_class->close_fn = channel_close;
  stream_class->close_async = channel_close_async;
}

static void
lanes_channel_init (LanesChannel *self)
{
  self->input = g_object_new (lanes_channel_input_get_type (), NULL);
  self->output = g_object_new (lanes_channel_output_get_type (), NULL);
}

LanesChannel *
lanes_channel_new (LanesFlow *flow)
{
  LanesChannel *self = g_object_new (LANES_TYPE_CHANNEL, NULL);

  self->input->flow = lanes_flow_ref (flow);
  self->output->flow = lanes_flow_ref (flow);
  return self;
}

GCancellable *
lanes_channel_get_abandoned (LanesChannel *self)
{
  return lanes_flow_get_abandoned (self->input->flow);
}

gboolean
lanes_channel_is_cut (LanesChannel *self)
{
  return lanes_flow_is_cut (self->input->flow);
}
