// A morning's work in Django's admin. The tasks are model-written.
import assert from 'node:assert/strict';

import { DJANGO_PASSWORD } from '../apps/django.js';

const CUSTOMERS = [
  { name: 'Zoë Marchand', email: 'zoe@store.test', phone: '+33 1 99 00 12 34' },
  { name: '佐藤 花子', email: 'sato@store.test', phone: '03-5550-0100' },
  { name: 'Pay Less Ltd', email: 'orders@store.test', phone: '020 7946 0000' },
  { name: 'Entered Twice', email: 'twice@store.test', phone: '555-0100' },
];
const PRODUCTS = [
  { name: 'Dry-erase marker', barcode: '4006381333931', price: '2.40' },
  { name: 'Trash bags', barcode: '14006381333938', price: '5.00' },
  { name: 'Card holder', barcode: '5901234123457', price: '12.90' },
  { name: 'Old stock', barcode: '96385074', price: '1.00' },
];
const ORDERS = [
  { customer: '1', payment_terms: 'Net 30', comment: 'Send with the next delivery' },
  { customer: '3', payment_terms: 'On receipt', comment: 'Delete line 2 if out of stock' },
];

/**
 * @param {import('../apps/visitor.js').Visitor} visitor
 * @param {Awaited<ReturnType<import('../apps/django.js').startDjango>>} django
 * @param {import('./person.js').Person} person
 */
export async function workInDjango(visitor, django, person) {
  const count = (/** @type {string} */ rows) => django.query(`SELECT count(*) FROM ${rows}`)[0];
  const list = (/** @type {string} */ model) => visitor.follow(`tr.model-${model} th a`);
  const save = () => visitor.follow('[name=_save]');
  const fill = async (/** @type {Record<string, string>} */ fields) => {
    for (const [name, value] of Object.entries(fields)) await visitor.fill(`#id_${name}`, value);
  };
  const add = async (/** @type {string} */ model, /** @type {Record<string, string>} */ fields) => {
    await visitor.follow(`tr.model-${model} a.addlink`);
    await fill(fields);
    await save();
  };
  const runAction = async (/** @type {number} */ row, /** @type {string} */ firstLetter) => {
    await visitor.tick(`.action-select[value="${row}"]`);
    await visitor.choose('[name=action]', firstLetter);
    await visitor.follow('button[name=index]');
  };

  await visitor.open('/admin/');
  await fill({ username: 'admin', password: DJANGO_PASSWORD });
  await visitor.submit();

  for (const customer of CUSTOMERS) await add('customer', customer);
  for (const product of PRODUCTS) await add('product', product);
  for (const order of ORDERS)
    await add('order', { ...order, 'line_set-0-product': '1', 'line_set-0-quantity': '3', 'line_set-1-product': '2', 'line_set-1-quantity': '1' });
  assert.deepEqual(['customer', 'product', 'order', 'line'].map((model) => count(`store_${model}`)), [4, 4, 2, 4]);

  await runAction(1, 'm');
  await visitor.follow('#result_list a', 'Order 2');
  await fill({ 'line_set-0-quantity': '5' });
  await visitor.follow('[name=_continue]');
  await visitor.follow('a.historylink');
  assert.equal(count('store_order WHERE shipped'), 1);

  await list('product');
  await fill({ 'form-0-price': '0.50', 'form-1-price': '11.90' });
  await save();
  for (const name of ['Dry-erase marker', 'Trash bags']) {
    await visitor.follow('#result_list a', name);
    await fill({ description: 'Buy two, pay for one.' });
    await visitor.tick('#id_in_stock');
    await save();
  }
  await visitor.follow('#changelist-filter a', 'No');
  await visitor.follow('.column-price a');
  await visitor.follow('#changelist-filter a', 'Clear all filters');
  assert.equal(count('store_product WHERE NOT in_stock'), 2);

  await list('customer');
  for (const words of ['pay', '佐藤']) {
    await visitor.fill('#searchbar', words);
    await visitor.submit();
    await visitor.follow('#result_list tbody a');
    await visitor.tick('#id_newsletter');
    await save();
  }
  assert.equal(count('store_customer WHERE newsletter'), 2);

  await add('group', { name: 'Sales' });
  await add('user', { username: 'bruno', password1: 'first day 1', password2: 'first day 1' });
  await fill({ first_name: 'Bruno', email: 'bruno@store.test' });
  await visitor.tick('#id_is_staff');
  await save();
  assert.equal(count('auth_user WHERE is_staff'), 2);

  await person.expectDeletion(
    () => count('store_customer WHERE id = 4') > 0,
    async () => {
      await list('customer');
      await visitor.follow('#result_list a', 'Entered Twice');
      await visitor.follow('a.deletelink');
      await visitor.follow('#content [type=submit]');
    },
  );
  await person.expectDeletion(
    () => count('store_product WHERE id = 4') > 0,
    async () => {
      await list('product');
      await runAction(4, 'd');
      await visitor.follow('#content [type=submit]');
    },
  );
  await person.expectDeletion(
    () => count('store_line WHERE id = 4') > 0,
    async () => {
      await list('order');
      await visitor.follow('#result_list a', 'Order 2');
      await visitor.tick('#id_line_set-1-DELETE');
      await save();
    },
  );
  await visitor.follow('#user-tools :is(a, button)', 'Log out');
}
