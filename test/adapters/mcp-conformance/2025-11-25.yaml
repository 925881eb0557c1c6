# What toolc is known to fail of @modelcontextprotocol/conformance on this revision, with the reasons.
# A warning counts as a failure. An entry that starts to pass fails the run.
server:
  # toolc serves tools only. An application may add resources, prompts and completions to the server itself.
  - completion-complete
  - prompts-get-embedded-resource
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-with-image
  - prompts-list
  - resources-list
  - resources-read-binary
  - resources-read-text
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe

  # An executor does not log to the client. The application gets events and spans.
  - logging-set-level
  - tools-call-with-logging

  # An executor cannot ask the client for a form or a model's answer. The only question is an approval.
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  - tools-call-elicitation
  - tools-call-sampling

  # Resuming a stream is up to the application's transport, and the test's has no event store.
  - server-sse-polling:server-sse-priming-event
  - server-sse-polling:server-sse-retry-field

  # It wants a schema listed as it was written. toolc inlines `$defs`, and puts a root's conditions into the
  # description, since clients hand the root to providers that refuse them there.
  - json-schema-2020-12
