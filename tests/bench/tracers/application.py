"""An application under one real tracer, set up as docs/traces.md says. It makes the calls that scenario.ts expects."""

import json
import os

from opentelemetry import _logs, trace
from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

scenario = json.loads(os.environ["SCENARIO"])
tracers, messages = scenario["tracer"].split("+"), scenario["messages"]
fields = {"plumbline.system": scenario["system"]}

traces, events = TracerProvider(), LoggerProvider()
trace.set_tracer_provider(traces)
_logs.set_logger_provider(events)
events.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))

if "opentelemetry" in tracers:
    from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor

    OpenAIInstrumentor().instrument()
if "openllmetry" in tracers:
    from opentelemetry.instrumentation.openai import OpenAIInstrumentor

    OpenAIInstrumentor().instrument()
if "openinference" in tracers:
    from openinference.instrumentation.openai import OpenAIInstrumentor

    OpenAIInstrumentor().instrument()
if "langfuse" in tracers:
    from langfuse import get_client
    from langfuse.openai import openai

    assert get_client().auth_check()
    parent = get_client().start_as_current_observation(name="summarize", metadata=fields)
else:
    import openai

    traces.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    parent = trace.get_tracer("app").start_as_current_span("summarize", attributes=fields)

client = openai.OpenAI(base_url=scenario["baseURL"], api_key="none", max_retries=0)


def create(**more):
    return client.chat.completions.create(**{"model": "mock", "messages": messages, **more})


with parent:
    create()
    list(create(stream=True))
    tools = [{"type": "function", "function": {"name": "order", "parameters": {"type": "object"}}}]
    message = create(tools=tools).choices[0].message.model_dump(exclude_none=True)
    result = {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": os.environ["TOOL_RESULT"]}
    create(tools=tools, messages=[*messages, message, result])
    try:
        create(model="broken")
    except openai.InternalServerError:
        pass
    # The calls leave in an earlier export than their parent.
    traces.force_flush()
    events.force_flush()

traces.shutdown()
events.shutdown()
