-- Multiclass reinforced active learning (Li et al. 2023): an agent learns from the answers what to ask about.
-- The default strategy asks until each class has the seven labels that the method starts from.
-- In a copy, try other settings: mcral.strategy { reward = "cross-entropy+rare-class", episodes = 3, budget = 20 }

return require "meniscus.mcral".strategy()
