providers: [openai-chat]
executors: false
backends:
  billing:
    python: service
    env: { BILLING_DB: "${BILLING_DB}" }
python: { client: billing_client }
