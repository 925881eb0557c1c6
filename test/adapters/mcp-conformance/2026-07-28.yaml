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
  - sep-2164-resource-not-found
  - caching:sep-2549-prompts-list-caching-hints
  - caching:sep-2549-resources-list-caching-hints
  - caching:sep-2549-resources-templates-list-caching-hints
  - input-required-result-non-tool-request

  # An executor cannot ask the client for a form, its roots or a model's answer. The only question is an
  # approval, whose answer counts only with the state that was issued for it.
  - input-required-result-basic-elicitation
  - input-required-result-basic-list-roots
  - input-required-result-basic-sampling
  - input-required-result-capability-check
  - input-required-result-ignore-extra-params
  - input-required-result-multi-round
  - input-required-result-multiple-input-requests
  - input-required-result-request-state

  # No tool demands a capability. A client that cannot be asked gets APPROVAL_UNAVAILABLE, which the model can read.
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-server-rejects-undeclared-capability

  # It wants a schema listed as it was written. toolc inlines `$defs`, and puts a root's conditions into the
  # description, since clients hand the root to providers that refuse them there.
  - json-schema-2020-12
