local function add_page(counts, page)
  for word in string.gmatch(page.body, "%a+") do
    counts[word] = (counts[word] or 0) + 1
  end
  return counts
end

local function add_counts(some, others)
  return map.merge(some, others, math.sum)
end

function count(pages)
  return pages : aggregate(map(), add_page) : reduce(add_counts)
end
