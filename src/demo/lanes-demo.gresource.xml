<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/agentlanes/Lanes">
    <file>demo/compare-prices.jsonl</file>
    <file>demo/fill-basket.jsonl</file>
    <file>demo/find-gift.jsonl</file>
    <file>demo/track-order.jsonl</file>
    <file>demo/write-review.jsonl</file>
    <file>shop/art/aloe.svg</file>
    <file>shop/art/cactus.svg</file>
    <file>shop/art/fern.svg</file>
    <file>shop/art/lemon-tree.svg</file>
    <file>shop/art/monstera.svg</file>
    <file>shop/art/pilea.svg</file>
    <file>shop/art/snake-plant.svg</file>
    <file>shop/art/tulips.svg</file>
    <file>shop/page.html</file>
    <file>shop/shop.css</file>
  </gresource>
</gresources>
