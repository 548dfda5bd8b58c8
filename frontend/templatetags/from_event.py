from django import template

from audit_ingest.from_event.calls import is_tool_call

register = template.Library()
register.filter("is_tool_call", is_tool_call)
