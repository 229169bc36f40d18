<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
     xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel>
  <title>The Commons</title>
  <link>https://blog.example</link>
  <wp:wxr_version>1.2</wp:wxr_version>
  <item>
    <title>Our first night out</title>
    <link>https://blog.example/first-night-out/</link>
    <dc:creator>ann</dc:creator>
    <content:encoded><![CDATA[<p>We are going camping in June. I need a new tent and a sleeping bag.</p>]]></content:encoded>
    <wp:post_id>7</wp:post_id>
    <wp:post_date_gmt>2026-05-03 09:00:00</wp:post_date_gmt>
    <wp:status>publish</wp:status>
    <wp:post_type>post</wp:post_type>
  </item>
  <item>
    <title>Done with the gym</title>
    <link>https://blog.example/done-with-the-gym/</link>
    <dc:creator>bo</dc:creator>
    <content:encoded><![CDATA[<p>I am never joining a gym again. I want to buy a folding bike instead.</p>]]></content:encoded>
    <wp:post_id>8</wp:post_id>
    <wp:post_date_gmt>2026-05-04 18:30:00</wp:post_date_gmt>
    <wp:status>publish</wp:status>
    <wp:post_type>post</wp:post_type>
  </item>
</channel>
</rss>
