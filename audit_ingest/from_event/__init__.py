"""From an event to a rule or a test in a draft. The engine confirms each before it is saved."""
