# yaml-language-server: $schema=../../schemas/contract.schema.json
name: verify_customer
version: 1
purpose: Confirm that the person in this conversation owns the customer account.
useWhen:
  - Before any change to an order or a payment, once in a conversation.
notFor:
  - Questions that need no account, such as opening hours.

idempotency: idempotent_write
retry: { attempts: 1 }

input:
  type: object
  required: [email, postal_code]
  properties:
    email:
      type: string
      format: email
      maxLength: 254
      x-sensitive: true
      description: Email address of the account, as the customer gave it.
    postal_code:
      type: string
      minLength: 1
      maxLength: 12
      x-sensitive: true
      description: Postal code of the billing address, as the customer gave it.
output:
  type: object
  required: [customer_id, first_name]
  properties:
    customer_id: { type: string, description: Id of the verified customer. }
    first_name: { type: string, x-sensitive: true, description: Name to greet the customer by. }

errors:
  DETAILS_DO_NOT_MATCH:
    kind: INVALID_ARGUMENT
    message: The email address and postal code do not match the account.
    repair: Ask the customer for both again. Do not guess.
  ACCOUNT_LOCKED:
    kind: NOT_AUTHORIZED
    message: This account is locked. A member of staff has to unlock it.

examples:
  - ask: My email is ada@example.com, and my postal code is 10115.
    input: { email: ada@example.com, postal_code: "10115" }
    output: { customer_id: cus_7, first_name: Ada }
