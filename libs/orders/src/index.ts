export type { Checkout, NewCheckout } from './checkouts/checkout.js';
export { Checkouts } from './checkouts/checkouts.js';
export type { Access, AccessQuery, Entitlement, EntitlementQuery } from './entitlements/entitlement.js';
export { Entitlements } from './entitlements/entitlements.js';
export type { NewHostedPayment } from './hosted/hosted-payment.js';
export { HostedPayments } from './hosted/hosted-payments.js';
export { OrdersRestModule } from './orders-rest.module.js';
export { OrdersModule } from './orders.module.js';
export type { Cancellation, Order, OrderQuery } from './orders/order.js';
export { Orders } from './orders/orders.js';
export type { NewPayment, Payment, PaymentQuery } from './payments/payment.js';
export { Payments } from './payments/payments.js';
export { Refunds } from './payments/refunds.js';
export type { NewProduct, Product, ProductChange, Restock } from './products/product.js';
export { Products } from './products/products.js';
export { ProviderDown, ProviderRefused, ProvidesPayments } from './providers/payment-provider.js';
export type {
  PaymentProvider,
  ProviderAccount,
  ProviderNotification,
  Refund,
  RefundRequest,
  Session,
  SessionRequest,
} from './providers/payment-provider.js';
export { ProviderInbox } from './providers/provider-inbox.js';
export { StripeSettings } from './stripe/settings/stripe-settings.js';
export { StripeOptionsModule } from './stripe/stripe-options.js';
