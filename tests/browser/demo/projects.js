// The made-up projects: five that get most of the work, and a long tail with awkward names.

const MAIN = {
  "billing-api": {
    branches: ["PAY-412-retry-webhooks", "PAY-398-proration"],
    files: ["src/webhooks/retry.rs", "src/webhooks/queue.rs", "src/invoice/proration.rs", "tests/webhooks.rs"],
    commits: ["Retry failed webhooks with backoff", "Store the idempotency key with each attempt", "Cap retries at 24 hours"],
    turns: [
      ["Why is the webhook sent twice after a timeout?", "The worker released its lease before the reply came."],
      ["Add a test for the backoff schedule", "Added three cases; all pass."],
      ["Review the migration", "It locks the table; build the index concurrently."],
    ],
    notes: [
      ["decision", "Keep the retry queue in Postgres; a broker is not worth running for this volume"],
      ["checkpoint", "Backoff works, but the lease test is flaky", "Freeze the clock in tests/webhooks.rs"],
    ],
    command: "cargo test webhooks",
  },
  "customer-portal-frontend-web": {
    branches: ["WEB-127-checkout", "WEB-131-image-sizes"],
    files: ["src/checkout/Address.tsx", "src/checkout/useCart.ts", "e2e/checkout.spec.ts"],
    commits: ["Validate the postcode as it is typed", "Keep the cart across a failed payment", "Serve smaller images on phones"],
    turns: [
      ["Make the address form usable by keyboard", "Fixed the tab order and added labels."],
      ["Why does the cart empty on a declined card?", "The error route made a new session."],
    ],
    notes: [
      ["done", "Checkout form reviewed and merged"],
      ["note", "Safari fills the postcode after our validation has run"],
    ],
    command: "npm test",
  },
  "customer-portal-frontend-mobile": {
    branches: ["APP-58-offline-cart"],
    files: ["app/cart/OfflineStore.kt", "app/cart/CartScreen.kt"],
    commits: ["Queue cart changes while offline", "Show when the cart was last synced"],
    turns: [["Find what blocks the main thread at start", "The store opens its database there."]],
    notes: [["checkpoint", "The offline cart syncs, but conflicts are dropped", "Merge conflicting quantities"]],
    command: "./gradlew test",
  },
  "система-электронного-документооборота-сервер": {
    branches: ["подпись-документов"],
    files: ["подпись/проверка.py", "подпись/сертификаты.py"],
    commits: ["Проверять срок действия сертификата", "Хранить отметку времени вместе с подписью"],
    turns: [["Почему подпись не проходит проверку?", "В цепочке нет промежуточного сертификата."]],
    notes: [["done", "Проверка подписи готова"]],
    command: "pytest -q",
  },
  infra: {
    branches: ["main"],
    files: ["terraform/queue.tf", "alerts/webhooks.yml", "ci/deploy.yml"],
    commits: ["Alert when the webhook queue is over five minutes old", "Cache the build between deploys"],
    turns: [["Explain this plan's database change", "It only raises the storage limit; no restart."]],
    notes: [["done", "Staging moved to the new database"]],
    command: "terraform plan",
  },
};

export const MINOR_NAMES = `система-электронного-документооборота-клиент 订单管理系统 社内ツール نظام-الفواتير handbook dotfiles design-tokens
  auth-gateway search-indexer data_warehouse_nightly_export_jobs_legacy email-templates status-page load-tests sdk-python
  sdk-go sdk-typescript feature-flags admin-console pdf-renderer fraud-rules terraform-modules on-call blog scratch
  überweisung`.split(/\s+/);

const SMALL_JOBS = {
  branches: ["main"],
  files: ["README.md", "src/main.go"],
  commits: ["Update the dependencies", "Fix a broken link"],
  turns: [["Summarise what changed this month", "Only dependencies and one fix."]],
  notes: [["note", "The release steps are out of date"]],
  command: "make check",
};

export const MAIN_NAMES = Object.keys(MAIN);
export const workOf = (name) => MAIN[name] ?? SMALL_JOBS;

export const CUSTOMERS = [
  { name: "Acme", projects: ["billing-api", "infra"], rate: 95.5, currency: "EUR" },
  { name: "Globex", projects: ["customer-portal-frontend-web", "customer-portal-frontend-mobile"] },
];
